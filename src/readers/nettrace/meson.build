readers_sources += files(
  'blocks.c',
  'metadata.c',
  'pass.c',
  'reader.c',
  'rows.c',
  'universal.c',
)
reader_names += 'nettrace'
