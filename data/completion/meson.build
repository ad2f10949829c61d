if not meson.can_run_host_binaries()
  subdir_done()
endif

foreach name, program : {'tenure': tenure, 'tenure-collect': tenure_collect}
  foreach shell : [
    {'name': 'bash', 'file': name, 'folder': 'bash-completion/completions'},
    {'name': 'zsh', 'file': '_' + name, 'folder': 'zsh/site-functions'},
  ]
    custom_target(name + '-' + shell['name'],
      input: 'completion.' + shell['name'] + '.in',
      output: shell['file'],
      command: [run_python, files('../../build-aux/write-completion.py'), program, '@INPUT@'],
      depend_files: help_reader,
      capture: true,
      install: true,
      install_dir: get_option('datadir') / shell['folder'],
    )
  endforeach
endforeach
