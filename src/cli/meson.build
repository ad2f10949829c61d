cli_sources = files()
subdir('record')
subdir('clr-profiler')
