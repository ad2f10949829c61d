analysis_sources += files('budget.c', 'culprits.c', 'doubts.c')
