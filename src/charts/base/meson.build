charts_sources += files(
  'axis.c',
  'chart-save.c',
  'chart.c',
  'legend.c',
  'painter.c',
  'palette.c',
  'span.c',
)
