exports_sources += files('gcdump-export.c')
export_names += 'gcdump'
