analysis_sources += files('address-index.c', 'dominators.c', 'flat-array.c', 'heap-graph.c', 'heap-loader.c', 'root-paths.c')
