charts_sources += files(
  'gc-chart.c',
  'lanes-chart.c',
  'time-chart.c',
)
