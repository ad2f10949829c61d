src_include = include_directories('.')

# The tables of readers, reports, exports and commands are made from these lists. A folder
# appends a name such as 'clr-log' and defines `tn_reader_clr_log`.
reader_names = []
report_names = []
export_names = []
command_names = []

# Data flows down this list: a folder may use only those above it.
subdir('base')
subdir('journal')
subdir('profiler')
subdir('system')
subdir('collector')
if not get_option('collector_only')
  subdir('util')
  subdir('store')
  subdir('model')
  subdir('readers')
  subdir('session')
  subdir('analysis')
  subdir('charts')
  subdir('reports')
  subdir('exports')
  subdir('cli')
  subdir('app')
endif

config = configuration_data()
config.set_quoted('TN_VERSION', meson.project_version())
config.set_quoted('TN_APP_ID', app_id)
config.set_quoted('TN_LOCALEDIR_FROM_BINDIR', '..' / get_option('localedir'))
config.set_quoted('TN_PKGLIBDIR_FROM_BINDIR', '..' / pkglibdir)
config.set_quoted('TN_PKGDATADIR_FROM_BINDIR', '..' / pkgdatadir)
config.set_quoted('TN_SCHEMADIR_FROM_BINDIR', '..' / get_option('datadir') / 'glib-2.0/schemas')
foreach list, names : {
  'TN_EACH_READER': reader_names,
  'TN_EACH_REPORT': report_names,
  'TN_EACH_EXPORT': export_names,
  'TN_EACH_COMMAND': command_names,
}
  calls = []
  foreach name : names
    calls += 'X(@0@)'.format(name.underscorify())
  endforeach
  config.set(list + '(X)', ' '.join(calls))
endforeach
configure_file(output: 'config.h', configuration: config)
