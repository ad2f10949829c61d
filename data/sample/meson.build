dotnet = find_program('dotnet', required: false)
compile_sample = find_program('compile.sh')

if dotnet.found() and run_command(compile_sample, dotnet, check: false).returncode() == 0
  custom_target('sample',
    input: ['Catalog.cs', 'Checkout.cs', 'Program.cs', 'Storefront.cs'],
    output: 'Shop.dll',
    command: [compile_sample, dotnet, '@OUTPUT@', '@INPUT@'],
    install: true,
    install_dir: pkgdatadir / 'sample',
  )
  fs.copyfile('Shop.runtimeconfig.json', install: true, install_dir: pkgdatadir / 'sample')
else
  message('Without a .NET SDK, version 8 or later, the sample is left out')
endif
