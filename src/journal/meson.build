journal_dep = declare_dependency(
  link_with: static_library('tenure-journal', 'control.c', 'settings.c',
    include_directories: src_include,
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: src_include,
)
