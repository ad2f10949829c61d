if for_windows
  # Only from then does __builtin_frame_address give a TnFrameLink on Windows.
  assert(cc.get_id() == 'gcc' and (cc.version().split('-')[0].version_compare('>= 11')),
    'The profiler library for Windows needs GCC 11 or later')
  profiler_system_sources = [
    'frame-chain-windows.c',
    'os-windows.c',
    'streams-windows.c',
    'unwind-windows.c',
  ]
else
  profiler_system_sources = ['os-linux.c']
endif

# It stays loaded for good: its threads, and a destructor for each of the program's, run its code.
profiler_library = shared_module('tenure-profiler',
  'allocations.c',
  'buffer.c',
  'calls/calls.c',
  'calls/clock.c',
  'calls/filter.c',
  'calls/gather.c',
  'calls/il.c',
  'calls/instrument.c',
  'calls/module-scan.c',
  'calls/probes.c',
  'calls/signature.c',
  'calls/trace.c',
  'calls/tree.c',
  'calls/unguarded.c',
  'catalog.c',
  'class-table.c',
  'code.c',
  'control-server.c',
  'destination.c',
  'entry.c',
  'event-providers.c',
  'events.c',
  'generic-statics.c',
  'heap-objects.c',
  'map.c',
  'names.c',
  'output.c',
  'recorder.c',
  'site-cache.c',
  'snapshot.c',
  'stack-walk.c',
  'statics.c',
  'thread.c',
  profiler_system_sources,
  c_args: '-fno-omit-frame-pointer',
  name_prefix: for_windows ? '' : [],
  link_args: for_windows ? [] : ['-Wl,-z,nodelete', '-Wl,-z,defs', '-Wl,-soname,libtenure-profiler.so'],
  dependencies: [journal_dep, for_windows ? [] : threads_dep],
  gnu_symbol_visibility: 'hidden',
  override_options: ['optimization=2', 'b_sanitize=none'],
  install: true,
  install_dir: pkglibdir,
)
