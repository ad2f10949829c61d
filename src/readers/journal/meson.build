readers_sources += files(
  'calls.c',
  'calls-lines.c',
  'journal-activity.c',
  'journal-definitions.c',
  'journal-reader.c',
  'journal-snapshot.c',
)
reader_names += 'journal'
