store_sources = files('error.c')
store_deps = [declare_dependency(include_directories: src_include), gio_dep, math_dep, sqlite_dep, zstd_dep]

store_dep = declare_dependency(
  link_with: static_library('tenure-store', store_sources, dependencies: store_deps),
  dependencies: store_deps,
)
