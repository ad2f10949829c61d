charts_sources += files(
  'address-history-chart.c',
  'class-chart.c',
  'heap-layout-chart.c',
  'heap-rows.c',
  'lifetimes-chart.c',
  'time-events.c',
  'time-track.c',
  'timeline-chart.c',
  'type-colors.c',
)
