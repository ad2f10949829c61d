readers_sources = files(
  'call-filters.c',
  'call-trace.c',
  'import.c',
  'reader-list.c',
  'registry.c',
  'source.c',
)
readers_deps = [model_dep]
subdir('clr-events')
subdir('symbols')
subdir('journal')
subdir('clr-log')
subdir('gcdump')
subdir('trace')
subdir('nettrace')
subdir('etl')
subdir('archive')
subdir('text-reports')

readers_dep = declare_dependency(
  link_with: static_library('tenure-readers', readers_sources, dependencies: readers_deps),
  dependencies: readers_deps,
)
