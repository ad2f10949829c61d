analysis_sources += files(
  'address-history.c',
  'address-map.c',
  'curve.c',
  'heap-layout.c',
  'histogram.c',
  'lifetimes.c',
  'population.c',
  'summary.c',
  'tick-changes.c',
  'timeline.c',
  'type-curves.c',
)
