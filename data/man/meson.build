# The pages, and the completions, are made from what each program's --help says.
if not meson.can_run_host_binaries()
  subdir_done()
endif

run_python = [import('python').find_installation(), '-B']
help_reader = files('../../build-aux/help_text.py')

programs = {'tenure': tenure, 'tenure-collect': tenure_collect}
if has_window
  programs += {'tenure-gui': tenure_gui}
endif

foreach name, program : programs
  custom_target(
    input: name + '.1.in',
    output: name + '.1',
    command: [
      run_python,
      files('../../build-aux/write-man-page.py'),
      program,
      '@INPUT@',
      meson.project_version(),
    ],
    depend_files: help_reader,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endforeach

install_subdir('../../docs', strip_directory: true, install_dir: get_option('datadir') / 'doc/tenure')
