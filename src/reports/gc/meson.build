reports_sources += files(
  'collections.c',
  'events.c',
)
report_names += ['gc-findings', 'gcs', 'pauses', 'threads', 'events', 'summary-table']
