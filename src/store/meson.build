store_sources = files(
  'block.c',
  'bounded-file.c',
  'bulk-scan.c',
  'bulk-writer.c',
  'core-tables.c',
  'error.c',
  'event-layout.c',
  'event-log.c',
  'event-tables.c',
  'event-vtab.c',
  'heap-tables.c',
  'json-text.c',
    'output-file.c',
  'payload.c',
  'recording.c',
  'recording-derived.c',
  'recording-names.c',
  'recording-outline.c',
  'source-name.c',
  'statement.c',
  'store-file.c',
  'store-writer.c',
  'user-sql.c',
)
store_sources += gnome.compile_resources('store-resources', 'schema/store.gresource.xml',
  source_dir: 'schema',
  c_name: 'tn_store',
)
store_deps = [
  declare_dependency(include_directories: src_include),
  gio_dep,
  math_dep,
  sqlite_dep,
  zstd_dep,
]

store_dep = declare_dependency(
  link_with: static_library('tenure-store', store_sources,
    dependencies: store_deps,
    c_args: '-ftree-vectorize',
  ),
  dependencies: store_deps,
)
