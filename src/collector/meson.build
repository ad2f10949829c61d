if for_windows
  collector_system_sources = [
    'background-windows.c',
    'channel-windows.c',
    'draft-windows.c',
    'launch-windows.c',
    'library-windows.c',
    'listener-windows.c',
    'target-windows.c',
  ]
  collect_system_sources = [
    'relay-windows.c',
    'start-windows.c',
    import('windows').compile_resources('manifest-windows.rc',
      depend_files: 'manifest-windows.xml',
    ),
  ]
  # GCC would check formats against Microsoft's printf, and not MinGW's, which is the one in use.
  collector_system_dep = declare_dependency(
    compile_args: ['-include', 'collector/libc-windows.h', '-Wformat=0', '-Wno-format-security'],
    link_args: '-lwinpthread',
  )
else
  collector_system_sources = [
    'background-posix.c',
    'channel-posix.c',
    'draft-linux.c',
    'launch-posix.c',
    'library-linux.c',
    'listener-linux.c',
    'reach-linux.c',
    'scratch-linux.c',
    'target-linux.c',
  ]
  collect_system_sources = ['relay-posix.c']
  collector_system_dep = threads_dep
endif

gettext_dep = get_option('collector_only') ? [] : declare_dependency(
  compile_args: '-DTN_HAS_GETTEXT',
  dependencies: dependency('intl'),
)

collector_dep = declare_dependency(
  link_with: static_library('collector',
    'attach.c',
    'collector.c',
    'console.c',
    'control-client.c',
    'diagnostics.c',
    'draft.c',
    'environment.c',
    'failure.c',
    'host.c',
    'launch.c',
    'library.c',
    'link.c',
    'listing.c',
    'local-collector.c',
    'options.c',
    'output-name.c',
    'providers.c',
    'settings-file.c',
    'streams.c',
    'target.c',
    'text.c',
    'variables.c',
    collector_system_sources,
    dependencies: [journal_dep, collector_system_dep, gettext_dep],
  ),
  dependencies: [journal_dep, collector_system_dep],
)

tenure_collect = executable('tenure-collect', 'main.c', 'journal-files.c', 'relay.c', 'server.c',
  collect_system_sources,
  dependencies: collector_dep,
  install: true,
)
