/* The objects that are not yet known to be dead, in address order: 12 bytes for each. */
#pragma once

#include "store/vocabulary.h"

#define TN_LIVE_PAGE_BYTES 65536
#define TN_LIVE_SIZE_LARGE G_MAXUINT16

typedef struct {
  guint32 cohort;
  TnTick since;       /* when it came to this address */
  guint16 offset;     /* within its page */
  guint16 small_size; /* its size, or TN_LIVE_SIZE_LARGE if that is no less */
} TnLiveEntry;

/* Sees neighbouring entries of the page at `base`. Moves those that stay to the front, in order,
 * and returns how many they are. */
typedef guint (*TnLiveVisit)(guint64 base, TnLiveEntry *entries, guint n_entries, gpointer data);
typedef guint64 (*TnLiveGetSize)(const TnLiveEntry *entry, gpointer data);

/* Objects placed one after another wait here, to enter their page in one move. */
typedef struct {
  TnLiveEntry entries[512];
  guint n_entries;
  guint64 start;
  guint64 end;
} TnLiveRun;

typedef struct {
  TnLiveRun run;
  GTree *regions;
  struct TnLiveRegion *last_region;
  guint last_found;
  TnLiveVisit evict; /* sees the objects that a newer one overlaps, and keeps none */
  TnLiveGetSize get_size;
  gpointer data;
} TnLiveTable;

void tn_live_table_init(TnLiveTable *self, TnLiveVisit evict, TnLiveGetSize get_size,
                        gpointer data);
void tn_live_table_clear(TnLiveTable *self);

void tn_live_table_flush(TnLiveTable *self);

/* `address + size_bytes` must not overflow, and the size is at least 1. */
static inline void tn_live_table_place(TnLiveTable *self, guint64 address, guint64 size_bytes,
                                       guint32 cohort, TnTick since) {
  TnLiveRun *run = &self->run;
  /* A gap of less than 8 bytes is padding. */
  if (G_UNLIKELY(address < run->end || address - run->end >= 8 ||
                 (address ^ run->start) >= TN_LIVE_PAGE_BYTES ||
                 run->n_entries - 1 >= G_N_ELEMENTS(run->entries) - 1)) {
    tn_live_table_flush(self);
    run->start = address;
  }
  run->entries[run->n_entries++] =
      (TnLiveEntry){cohort, since, (guint16)address, MIN(size_bytes, TN_LIVE_SIZE_LARGE)};
  run->end = address + size_bytes;
}

/* The object that starts at `address`, among those placed before the last flush. Fastest in
 * address order. */
const TnLiveEntry *tn_live_table_find(TnLiveTable *self, guint64 address);

/* Visits the objects that start in [start, end), in order. The visitor may not use the table. */
void tn_live_table_visit(TnLiveTable *self, guint64 start, guint64 end, TnLiveVisit visit,
                         gpointer data);
