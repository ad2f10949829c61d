dotnet = find_program('dotnet', required: false)
compile_sample = find_program('compile.sh')

if dotnet.found() and run_command(compile_sample, dotnet, check: false).returncode() == 0
  sample_sources = files('Catalog.cs', 'Checkout.cs', 'Program.cs', 'Storefront.cs')
  # It ends as this folder's path does, so the Source view finds the files from a checkout too.
  sample_source_dir = get_option('prefix') / pkgdatadir / 'source/data/sample'
  install_data(sample_sources, install_dir: sample_source_dir)
  path_map = []
  foreach folder : [meson.current_source_dir(), sample_source_dir]
    path_map += folder.replace(',', ',,').replace('=', '==')
  endforeach
  custom_target('sample',
    input: sample_sources,
    output: 'Shop.dll',
    command: [compile_sample, dotnet, '@OUTPUT@', '@INPUT@', '-debug:embedded',
              '-pathmap:' + '='.join(path_map)],
    install: true,
    install_dir: pkgdatadir / 'sample',
  )
  fs.copyfile('Shop.runtimeconfig.json', install: true, install_dir: pkgdatadir / 'sample')
else
  message('Without a .NET SDK, version 8 or later, the sample is left out')
endif
