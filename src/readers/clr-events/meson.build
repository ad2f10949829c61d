readers_sources += files(
  'allocation-sampler.c',
  'code-map.c',
  'decoder.c',
  'gc-record.c',
  'gc-tracker.c',
  'heap-dump.c',
  'range-follower.c',
  'span-writer.c',
  'thread-activity.c',
  'type-names.c',
  'type-table.c',
)
