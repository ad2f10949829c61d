reports_sources += files('object-reports.c', 'time-reports.c')
report_names += ['timeline', 'sizes', 'ages', 'lifetimes', 'addresses', 'address-timeline']
