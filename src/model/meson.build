model_sources = files(
  'blind-spots.c',
  'census.c',
  'collections.c',
  'handles.c',
  'live-table.c',
  'model.c',
  'names.c',
  'objects.c',
  'range-map.c',
  'tally.c',
  'totals.c',
)
model_deps = [store_dep]
subdir('heap')

model_dep = declare_dependency(
  link_with: static_library('tenure-model', model_sources, dependencies: model_deps),
  dependencies: model_deps,
)
