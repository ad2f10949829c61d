cli_sources = files(
  'check-command.c',
  'command.c',
  'export-command.c',
  'import-command.c',
  'main.c',
  'query-options.c',
  'report-command.c',
  'sql-command.c',
)
subdir('record')
command_names += ['import', 'report', 'export', 'check', 'sql']
subdir('clr-profiler')

tenure = executable('tenure', cli_sources, dependencies: [session_dep, exports_dep], install: true)
