record_sources = files('commands.c')
command_names += ['run', 'ps', 'attach', 'snapshot', 'control', 'env']
