analysis_sources += files('source-index.c', 'source-text.c')
