charts_sources = files()
charts_deps = [analysis_dep, pangocairo_dep]
subdir('base')
subdir('population')
subdir('stacks')
subdir('heap')
subdir('gc')

charts_dep = declare_dependency(
  link_with: static_library('tenure-charts', charts_sources, dependencies: charts_deps),
  dependencies: charts_deps,
)
