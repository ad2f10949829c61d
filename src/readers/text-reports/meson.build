readers_sources += files(
  'call-pairs.c',
  'numbers.c',
  'profile-table.c',
  'text-events.c',
  'text.c',
  'tracerpt-csv.c',
  'tracerpt-xml.c',
  'vsperf.c',
)
readers_deps += dependency('libxml-2.0', include_type: 'system')
reader_names += ['tracerpt-xml', 'tracerpt-csv', 'vsperf']
