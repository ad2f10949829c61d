exports_sources += files('html.c')
export_names += 'html'
