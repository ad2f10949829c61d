reports_sources += files('lifetimes.c', 'profiles.c', 'summaries.c')
