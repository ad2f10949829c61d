/* The bulk tables that the model writes. Each enum gives its table's columns in order. */
#pragma once

#include "store/bulk.h"

/* The rows of these three are ids in order, from 0. */
extern const TnBulkTable tn_table_frames;
enum { TN_FRAMES_ID, TN_FRAMES_PARENT, TN_FRAMES_FUNCTION };
extern const TnBulkTable tn_table_sites;
enum { TN_SITES_ID, TN_SITES_TYPE, TN_SITES_STACK, TN_SITES_SIZE };
extern const TnBulkTable tn_table_ticks;
enum { TN_TICKS_ID, TN_TICKS_TIME, TN_TICKS_ALLOCATED, TN_TICKS_HEAP };

/* One table for each kind of fact. `end_tick` 0 means not ended. */
extern const TnBulkTable tn_fact_tables[TN_N_FACT_KINDS];
enum {
  TN_FACTS_SITE,
  TN_FACTS_THREAD,
  TN_FACTS_TICK,
  TN_FACTS_END_TICK,
  TN_FACTS_GENERATION,
  TN_FACTS_COUNT,
  TN_FACTS_AMOUNT,
};

/* Running totals by site, of the facts before tick `part`: at the end, and as often before as
 * keeps them a small share of the file. Only the kinds with most facts have a `name` here. */
extern const TnBulkTable tn_total_tables[TN_N_FACT_KINDS];
enum { TN_TOTALS_SITE, TN_TOTALS_COUNT, TN_TOTALS_AMOUNT };

/* Parts of the tables that are not divided by snapshot. Open rows, such as those of objects still
 * alive, are replaced at each checkpoint. */
enum { TN_PART_SETTLED, TN_PART_OPEN };

/* A sample of where objects lay, and when: those that cover a multiple of `stride` bytes, a power
 * of two from 1 KiB that grows with the recording. A row stands for `stride` bytes for each
 * multiple covered. The object lay there from `since_tick` until `end_tick`, or to the end if 0. */
extern const TnBulkTable tn_table_address_samples;
enum {
  TN_SAMPLES_ADDRESS,
  TN_SAMPLES_SITE,
  TN_SAMPLES_THREAD,
  TN_SAMPLES_TICK,
  TN_SAMPLES_SINCE_TICK,
  TN_SAMPLES_END_TICK,
  TN_SAMPLES_GENERATION,
  TN_SAMPLES_STRIDE,
};

/* Every object of snapshot `part`, in the order reported, so that a row's number is the object's
 * id. Part 0 holds the followed objects that remained at the end, by address. `tick` is when the
 * object was allocated or, failing that, first seen; 0 if unknown. */
extern const TnBulkTable tn_table_objects;
enum {
  TN_OBJECTS_ADDRESS,
  TN_OBJECTS_SITE,
  TN_OBJECTS_THREAD,
  TN_OBJECTS_TICK,
  TN_OBJECTS_GENERATION,
};

/* The heap's ranges from a tick on: at each snapshot, at the end, and around collections as
 * often as their number allows. */
extern const TnBulkTable tn_table_heap_ranges;
enum {
  TN_RANGES_TICK,
  TN_RANGES_ADDRESS,
  TN_RANGES_USED,
  TN_RANGES_RESERVED,
  TN_RANGES_GENERATION,
};

/* Cuts the figures of a damaged row, so that those of a million ranges can be added up. */
TnHeapRange tn_block_get_heap_range(const TnBulkBlock *block, guint row);

/* Recording was paused, or resumed, as a tick began. */
extern const TnBulkTable tn_table_pauses;
enum { TN_PAUSES_TICK, TN_PAUSES_PAUSED };

/* A function that may be missing from stacks: inlined into `host` or, if that is 0, after its tail
 * call. Only the modules that have a TN_PROPERTY_WATCHED_PREFIX property are covered. */
extern const TnBulkTable tn_table_hidden_frames;
enum { TN_HIDDEN_FUNCTION, TN_HIDDEN_HOST };
