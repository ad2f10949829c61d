exports_sources += files(
  'chart-csv.c',
  'clr-log-export.c',
  'log-collections.c',
  'log-handles.c',
  'log-layout.c',
  'log-schedule.c',
  'log-snapshot.c',
  'log-spelling.c',
  'log-writer.c',
  'tick-facts.c',
)
export_names += ['clr-log', 'size-csv', 'age-csv', 'address-csv']
