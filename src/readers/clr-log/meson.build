readers_sources += files(
  'clr-log-reader.c',
  'log-damage.c',
  'log-dump.c',
  'log-extension.c',
  'log-heap.c',
  'log-names.c',
  'log-pipeline.c',
  'log-records.c',
  'log-regions.c',
  'log-stacks.c',
  'log-text.c',
  'log-tokens.c',
  'sparse-array.c',
)
reader_names += 'clr-log'
