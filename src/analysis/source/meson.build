analysis_sources += files('source-index.c', 'source-listing.c', 'source-text.c')
