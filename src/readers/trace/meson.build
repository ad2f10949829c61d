readers_sources += files(
  'clr-catalog.c',
  'event-kinds.c',
  'event-recorder.c',
  'sorter.c',
  'spool.c',
  'trace.c',
)
