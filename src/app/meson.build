gtk_dep = dependency('gtk4', version: '>= 4.8', required: false, include_type: 'system')
adwaita_dep = dependency('libadwaita-1', version: '>= 1.2', required: false, include_type: 'system')
has_window = gtk_dep.found() and adwaita_dep.found()
if not has_window
  message('Without GTK 4.8 and libadwaita 1.2, tenure-gui is left out')
  subdir_done()
endif

app_resources = gnome.compile_resources('resources', '../../ui/tenure.gresource.xml',
  source_dir: ['../../ui', '../../data'],
  c_name: 'tn',
)

# Beside the program, so that it runs from the build folder.
app_schemas = custom_target('gschemas.compiled',
  input: '../../data' / app_id + '.gschema.xml',
  output: 'gschemas.compiled',
  command: [
    find_program('glib-compile-schemas'),
    '--strict',
    '--targetdir=@OUTDIR@',
    meson.project_source_root() / 'data',
  ],
)

app_deps = [
  exports_dep,
  session_dep,
  gtk_dep,
  adwaita_dep,
  math_dep,
  declare_dependency(compile_args: [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
    '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  ]),
]

x11_dep = dependency('x11', required: false, include_type: 'system')
if x11_dep.found()
  app_deps += declare_dependency(dependencies: x11_dep, compile_args: '-DTN_HAS_X11')
endif

# A folder may use only those above it.
app_sources = files(
  'base/activity.c',
  'base/dialogs.c',
  'base/job.c',
  'base/state.c',
  'base/widgets.c',
  'base/wrap-layout.c',
  'document/document.c',
  'document/live.c',
  'document/navigator.c',
  'document/search.c',
  'table/cell-widget.c',
  'table/column-look.c',
  'table/row-list.c',
  'table/row-order.c',
  'table/table-columns.c',
  'table/table-view.c',
  'page/allocators-view.c',
  'page/chart-view.c',
  'page/chip-bar.c',
  'page/figures.c',
  'page/page-choices.c',
  'page/page-layout.c',
  'page/page-tools.c',
  'page/report-controls.c',
  'page/report-page.c',
  'page/row-details.c',
  'dialogs/filter-dialog.c',
  'dialogs/process-picker.c',
  'dialogs/record-dialog.c',
  'dialogs/search-dialog.c',
  'shell/sidebar.c',
  'shell/start-page.c',
  'shell/status-card.c',
  'shell/window-files.c',
  'shell/window-live.c',
  'shell/window-navigation.c',
  'shell/window-recording.c',
  'shell/window-saving.c',
  'shell/window.c',
  'application.c',
)

app_dep = declare_dependency(
  link_whole: static_library('tenure-app', app_sources, app_resources, dependencies: app_deps),
  dependencies: app_deps,
)

tenure_gui = executable('tenure-gui', 'main.c', app_schemas, dependencies: app_dep, install: true)
