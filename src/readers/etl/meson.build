readers_sources += files(
  'descriptions.c',
  'file.c',
  'kernel.c',
  'loader.c',
  'reader.c',
  'records.c',
  'schemas.c',
  'session.c',
  'stacks.c',
  'visual-studio.c',
  'xpress.c',
)
reader_names += ['etl', 'cvtrace', 'vsp']
