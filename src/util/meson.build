util_deps = [system_dep, gio_dep, math_dep]

util_dep = declare_dependency(
  link_with: static_library('tenure-util',
    'bounded-file.c',
    'error.c',
    'input-limits.c',
    'interner.c',
    'json-text.c',
    'output-file.c',
    'pair-map.c',
    'payload-text.c',
    dependencies: util_deps,
  ),
  dependencies: util_deps,
)
