cli_sources = files(
  'check-command.c',
  'command-list.c',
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

commands = static_library('commands', 'command.c', record_sources,
  dependencies: [session_dep, analysis_dep],
)
tenure_cli = executable('tenure-cli', cli_sources,
  link_with: commands,
  dependencies: [session_dep, exports_dep],
  install: true,
)
tenure = executable('tenure', 'front.c',
  link_with: commands,
  link_depends: tenure_cli,
  dependencies: [session_dep, analysis_dep],
  install: true,
)
