analysis_sources = files()
analysis_deps = [store_dep, json_dep]
subdir('population')
subdir('stacks')
subdir('heap')
subdir('gc')

analysis_dep = declare_dependency(
  link_with: static_library('tenure-analysis', analysis_sources, dependencies: analysis_deps),
  dependencies: analysis_deps,
)
