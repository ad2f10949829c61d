cli_sources += files(
  'clr-profiler-command.c',
  'comparison-text.c',
  'leak-xml.c',
  'recording-switches.c',
  'switches.c',
  'type-tables.c',
)
command_names += 'clr-profiler'
