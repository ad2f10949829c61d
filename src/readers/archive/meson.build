readers_sources += files(
  'reader.c',
)
readers_deps += dependency('libarchive', include_type: 'system')
reader_names += 'archive'
