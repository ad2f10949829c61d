reports_sources = files('overview.c', 'report.c')
report_names += ['summary', 'allocations', 'marks']
reports_deps = [charts_dep]
subdir('population')
subdir('stacks')
subdir('vsperf')
subdir('heap')
subdir('gc')
subdir('clr-log')

reports_dep = declare_dependency(
  link_with: static_library('tenure-reports', reports_sources, dependencies: reports_deps),
  dependencies: reports_deps,
)
