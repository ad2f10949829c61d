install_data('Monitor.cs', 'Monitor.csproj', install_dir: pkgdatadir / 'monitor')
