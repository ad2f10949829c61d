readers_sources += files('assembly-file.c', 'metadata.c', 'portable-pdb.c', 'symbols.c')
