if for_windows
  system_sources = ['draft-windows.c', 'installed-windows.c']
  # GCC would check formats against Microsoft's printf, and not MinGW's, which is the one in use.
  libc_dep = declare_dependency(
    compile_args: ['-include', 'system/libc-windows.h', '-Wformat=0', '-Wno-format-security'],
    link_args: '-lwinpthread',
  )
else
  system_sources = ['draft-linux.c', 'installed-linux.c', 'scratch-linux.c']
  libc_dep = threads_dep
endif

gettext_dep = get_option('collector_only') ? [] : declare_dependency(
  compile_args: '-DTN_HAS_GETTEXT',
  dependencies: dependency('intl'),
)

system_dep = declare_dependency(
  link_with: static_library('tenure-system',
    'descriptor.c',
    'draft.c',
    'failure.c',
    'text.c',
    system_sources,
    dependencies: [journal_dep, libc_dep, gettext_dep],
  ),
  dependencies: [journal_dep, libc_dep],
)
