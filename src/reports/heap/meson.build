reports_sources += files('heap-reports.c')
report_names += [
  'inspections',
  'heap',
  'roots',
  'dominators',
  'treemap',
  'heap-graph',
  'instances',
  'object',
  'duplicate-strings',
  'memory',
  'snapshots',
  'diff',
]
