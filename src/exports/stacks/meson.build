exports_sources += files('folded.c', 'pprof.c', 'speedscope.c', 'weighted-stacks.c')
export_names += ['pprof', 'speedscope', 'folded']
