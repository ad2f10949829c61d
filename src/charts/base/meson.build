charts_sources += files(
  'axis.c',
  'chart-save.c',
  'chart.c',
  'detail.c',
  'histogram-chart.c',
  'legend.c',
  'painter.c',
  'palette.c',
  'ranking-chart.c',
  'span.c',
)
