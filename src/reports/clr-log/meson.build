reports_sources += files('clr-reports.c', 'leak-paths.c', 'type-series.c')
report_names += ['live-at-marks', 'live-diff', 'heap-by-snapshot', 'leak-paths']
