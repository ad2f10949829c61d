store_sources = files(
  'block.c',
  'block-encoder.c',
  'bulk-scan.c',
  'bulk-share.c',
  'bulk-unpack.c',
  'bulk-writer.c',
  'core-tables.c',
  'event-layout.c',
  'event-log.c',
  'event-tables.c',
  'event-vtab.c',
  'heap-tables.c',
  'name-blocks.c',
  'name-tables.c',
  'recording.c',
  'recording-copy.c',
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
store_deps = [util_dep, sqlite_dep, zstd_dep]

store_dep = declare_dependency(
  link_with: static_library('tenure-store', store_sources,
    dependencies: store_deps,
    c_args: '-ftree-vectorize',
  ),
  dependencies: store_deps,
)
