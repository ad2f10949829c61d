for_windows = host_machine.system() == 'windows'

journal_dep = declare_dependency(
  link_with: static_library('tenure-journal',
    'bytes.c',
    'control.c',
    'program.c',
    'recap.c',
    'segments.c',
    'settings.c',
    for_windows ? ['pipe-windows.c', 'system-windows.c'] : [],
    include_directories: src_include,
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: src_include,
  # MinGW's own libraries go inside, so that the two files need nothing but Windows.
  link_args: for_windows ? ['-static', '-lntdll'] : [],
)
