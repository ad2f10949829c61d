session_dep = declare_dependency(
  link_with: static_library('session', 'sample.c', 'session.c',
    dependencies: [collector_dep, readers_dep],
  ),
  dependencies: [collector_dep, readers_dep],
)
