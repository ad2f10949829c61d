analysis_sources += files(
  'events.c',
  'findings.c',
  'gc-list.c',
  'gc-table.c',
  'lanes.c',
  'pauses.c',
)
