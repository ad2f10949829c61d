charts_sources += files(
  'flame-chart.c',
  'graph-chart.c',
  'graph-choice.c',
  'graph-drawing.c',
  'graph-layout.c',
  'graph-pick.c',
  'graph-placement.c',
  'graph-sketch.c',
)
