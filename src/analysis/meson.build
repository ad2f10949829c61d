analysis_sources = files(
  'counted-functions.c',
  'fact-rows.c',
  'facts.c',
  'filter.c',
  'language.c',
  'last-scan.c',
  'measures.c',
  'selection.c',
  'selection-text.c',
  'table.c',
  'table-cells.c',
  'table-data.c',
  'table-markup.c',
  'table-output.c',
  'table-text.c',
  'units.c',
  'user-query.c',
  'weights.c',
)
analysis_deps = [store_dep]
subdir('population')
subdir('stacks')
subdir('source')
subdir('heap')
subdir('gc')
subdir('budgets')

analysis_dep = declare_dependency(
  link_with: static_library('tenure-analysis', analysis_sources, dependencies: analysis_deps),
  dependencies: analysis_deps,
)
