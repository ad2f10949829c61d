journal_dep = declare_dependency(
  link_with: static_library('tenure-journal',
    'buffer.c',
    'control.c',
    'program.c',
    'recap.c',
    'segments.c',
    'settings.c',
    for_windows ? 'pipe-windows.c' : [],
    dependencies: base_dep,
    gnu_symbol_visibility: 'hidden',
    # The profiler library takes it into a process that has no sanitizer.
    override_options: get_option('b_sanitize') == 'thread' ? ['b_sanitize=none'] : [],
  ),
  dependencies: base_dep,
)
