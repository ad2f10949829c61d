readers_sources += files(
  'calls.c',
  'calls-filters.c',
  'calls-lines.c',
  'calls-trace.c',
  'journal-activity.c',
  'journal-definitions.c',
  'journal-reader.c',
  'journal-snapshot.c',
)
reader_names += 'journal'
