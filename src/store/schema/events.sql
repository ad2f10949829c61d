-- What the runtime's events say about each row of `collections`. NULL is unknown.
CREATE TABLE collection_details (
  process INTEGER NOT NULL,
  number INTEGER NOT NULL,
  foreground INTEGER,          -- 1 if it ran during a background collection
  reason_code INTEGER,         -- the runtime's number for the reason
  thread INTEGER,              -- the thread that triggered it, and its stack
  stack INTEGER,
  suspension_ns INTEGER,       -- the part of the pause spent waiting for threads to stop
  compacting INTEGER,
  compact_reason INTEGER,      -- the runtime's gc_heap_compact_reason
  asked_generation INTEGER,    -- the generation first asked for
  budget_generation INTEGER,   -- the oldest generation that had used up its budget
  conditions INTEGER,          -- bits of the runtime's gc_condemn_reason_condition
  heaps INTEGER,
  memory_load_percent INTEGER,
  allocated_bytes INTEGER,     -- since the collection before, from the generations' sizes
  pinned_objects INTEGER,
  pinned_bytes INTEGER,        -- survivors that could not move
  handles INTEGER,
  finalizable_objects INTEGER, -- found dead, and kept for their finalizers
  mark_stack_ns INTEGER,       -- marking from each kind of root, on the slowest heap
  mark_finalizer_ns INTEGER,
  mark_handle_ns INTEGER,
  mark_older_ns INTEGER,
  mark_dependent_ns INTEGER,
  mark_other_ns INTEGER,
  plan_ns INTEGER,             -- the later phases
  relocate_ns INTEGER,
  compact_ns INTEGER,
  sweep_ns INTEGER,
  gen0_promoted_bytes INTEGER, -- survivors, by the generation that they were in
  gen1_promoted_bytes INTEGER,
  gen2_promoted_bytes INTEGER,
  large_promoted_bytes INTEGER,
  pinned_promoted_bytes INTEGER,
  gen0_free_bytes INTEGER,     -- fragmentation: free space within each generation afterwards
  gen1_free_bytes INTEGER,
  gen2_free_bytes INTEGER,
  large_free_bytes INTEGER,
  pinned_free_bytes INTEGER,
  survivor_runs INTEGER        -- runs of surviving addresses, if the runtime paused to report them
);

-- Each heap's share of a collection, where there are several.
CREATE TABLE collection_heaps (
  process INTEGER NOT NULL,
  number INTEGER NOT NULL,
  heap INTEGER NOT NULL,
  before_bytes INTEGER,
  after_bytes INTEGER,
  promoted_bytes INTEGER,
  mark_ns INTEGER
);

-- The kinds of event in a trace. The virtual table `events` lists each one with its fields.
CREATE TABLE event_kinds (
  process INTEGER NOT NULL,
  id INTEGER NOT NULL,
  provider TEXT NOT NULL,
  event TEXT NOT NULL,
  event_id INTEGER,
  version INTEGER,
  pointer_size INTEGER,
  layout TEXT,                 -- the payload's fields, as store/event-layout.h describes
  count INTEGER NOT NULL,
  PRIMARY KEY (process, id)
);

-- Events in the order that they happened, as compressed blocks: see store/event-log.h.
CREATE TABLE event_blocks (
  process INTEGER NOT NULL,
  first_event INTEGER NOT NULL,
  first_ns INTEGER NOT NULL,
  last_ns INTEGER NOT NULL,
  data BLOB NOT NULL
);
CREATE INDEX event_blocks_in_order ON event_blocks (process, first_event);
