if for_windows
  collector_system_sources = [
    'background-windows.c',
    'channel-windows.c',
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
else
  collector_system_sources = [
    'background-posix.c',
    'channel-posix.c',
    'launch-posix.c',
    'library-linux.c',
    'listener-linux.c',
    'reach-linux.c',
    'target-linux.c',
  ]
  collect_system_sources = ['relay-posix.c']
endif

collector_dep = declare_dependency(
  link_with: static_library('collector',
    'attach.c',
    'collector.c',
    'console.c',
    'control-client.c',
    'diagnostics.c',
    'environment.c',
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
    'variables.c',
    collector_system_sources,
    dependencies: [system_dep, gettext_dep],
  ),
  dependencies: system_dep,
)

tenure_collect = executable('tenure-collect', 'main.c', 'journal-files.c', 'relay.c', 'server.c',
  collect_system_sources,
  dependencies: collector_dep,
  install: true,
)
