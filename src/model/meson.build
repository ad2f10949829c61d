model_sources = files()
model_deps = [store_dep]
subdir('heap')

model_dep = declare_dependency(
  link_with: static_library('tenure-model', model_sources, dependencies: model_deps),
  dependencies: model_deps,
)
