# The programs are libFuzzer's in the build that run.py makes, and in any other replay their seeds.
is_fuzzing = get_option('c_args').contains('-fsanitize=fuzzer-no-link')
fuzz_driver = static_library('fuzz-driver', 'target.c', is_fuzzing ? [] : 'replay.c',
  dependencies: [gio_dep, journal_dep],
)

profiler_sources = []
foreach name : ['calls/il', 'calls/signature', 'core/map', 'core/os-linux', 'core/output',
  'core/streams-linux']
  profiler_sources += files('../../src/profiler' / name + '.c')
endforeach
profiler_parts_dep = declare_dependency(
  link_with: static_library('profiler-parts', profiler_sources, dependencies: journal_dep),
  dependencies: [journal_dep, threads_dep, dependency('dl')],
)

# Sources, dependencies, and the functions that the sources stand in for.
foreach name, parts : {
  'readers': [['readers.c', 'null-store.c'], [readers_dep], [
    'ZSTD_decompressDCtx',
    'tn_source_peek', 'tn_bounded_file_read', 'tn_store_write', 'tn_store_writer_new',
    'tn_store_writer_finish', 'tn_store_writer_free', 'tn_bulk_writer_new',
    'tn_bulk_writer_set_provisional', 'tn_bulk_writer_append', 'tn_bulk_writer_flush',
    'tn_bulk_writer_add_row', 'tn_bulk_writer_begin_flush', 'tn_bulk_writer_free',
  ]],
  'recordings': [['recordings.c', 'store-mutator.c', '../../src/cli/clr-profiler/switches.c'], [readers_dep, reports_dep, exports_dep], [
    'tn_bounded_file_read',
  ]],
  'collector': [['collector.c'], [collector_dep], [
    'fopen64', 'tn_target_connect_diagnostics', 'tn_target_connect_control', 'tn_target_is_ending',
    'tn_reach_folder',
  ]],
  'server': [['server.c'], [collector_dep], [
    'tn_background_start', 'tn_collector_start', 'tn_target_connect_control', 'tn_target_find',
    'tn_target_list',
  ]],
  'session': [['session.c'], [session_dep], [
    'g_spawn_async_with_pipes', 'tn_link_receive', 'tn_link_send_message', 'tn_write_all',
    'tn_background_start',
  ]],
  'profiler': [['profiler.c', '../../src/profiler/event-providers.c'], [profiler_parts_dep], []],
}
  link_args = is_fuzzing ? ['-fsanitize=fuzzer'] : []
  foreach function : parts[2]
    link_args += '-Wl,--wrap=' + function
  endforeach
  executable('fuzz-' + name, parts[0],
    dependencies: [gio_dep, journal_dep, parts[1]],
    link_whole: fuzz_driver,
    link_args: link_args,
  )
endforeach

shared_module('few-threads', 'few-threads.c', dependencies: dependency('dl'))

# check-races.sh makes its own; this one is for the compiler's warnings and the linter.
static_library('glib-order', 'glib-order.c', dependencies: gio_dep)

c_tests += {'name': 'output-queue', 'sources': files('test-output-queue.c'), 'dependencies': [profiler_parts_dep]}
c_tests += {'name': 'round-trips', 'sources': files('test-round-trips.c'), 'dependencies': []}
python_tests += files('test_limits.py', 'test_replay.py')
