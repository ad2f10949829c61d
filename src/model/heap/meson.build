model_sources += files('snapshot-builder.c')
