readers_sources += files('gcdump-file.c', 'gcdump-reader.c')
reader_names += 'gcdump'
