readers_sources += files(
  'journal-activity.c',
  'journal-definitions.c',
  'journal-reader.c',
  'journal-snapshot.c',
)
reader_names += 'journal'
