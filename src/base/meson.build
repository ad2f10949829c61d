for_windows = host_machine.system() == 'windows'

base_dep = declare_dependency(
  link_with: not for_windows ? [] : static_library('tenure-base', 'system-windows.c',
    include_directories: src_include,
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: src_include,
  # MinGW's own libraries go inside, so that the two files need nothing but Windows.
  link_args: for_windows ? ['-static', '-lntdll'] : [],
)
