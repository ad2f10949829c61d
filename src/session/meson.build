session_dep = declare_dependency(
  link_with: static_library('session',
    'flatpak.c',
    'remote.c',
    'remote-collector.c',
    'remote-console.c',
    'sample.c',
    'session.c',
    'transport.c',
    dependencies: [collector_dep, readers_dep],
  ),
  dependencies: [collector_dep, readers_dep],
)
