exports_sources = files('export.c')
exports_deps = [reports_dep]
subdir('html')
subdir('stacks')
subdir('trace')
subdir('clr-log')
subdir('gcdump')

exports_dep = declare_dependency(
  link_with: static_library('tenure-exports', exports_sources, dependencies: exports_deps),
  dependencies: exports_deps,
)
