/* The clock, the collections and the heap dumps of a log of any version. */
#pragma once

#include "readers/clr-log/log-dump.h"
#include "readers/clr-log/log-regions.h"

/* A background collection, and one that it encloses. */
#define TN_LOG_MAX_OPEN_COLLECTIONS 2

typedef struct {
  TnCollection figures;
  gsize n_ranges;
  gboolean described; /* by Tenure, more exactly than the clock can */
  gboolean moved;     /* some of its survivors */
  gboolean applied;   /* the model has ended it already */
} TnLogCollection;

typedef struct {
  TnModel *model;
  TnLogDamage *damage;
  TnLogNames *names;

  gint64 time_ms;
  gint64 wrapped_ms;
  gboolean time_held; /* from the model, while a dump may still go on */

  /* While this is set, call tn_log_heap_prepare_allocation before each allocation. */
  gboolean watches_allocations;

  TnLogCollection open[TN_LOG_MAX_OPEN_COLLECTIONS];
  guint n_open;
  guint32 n_collections;
  GArray *ranges;
  GStringChunk *reasons;

  TnLogRegions *regions; /* NULL from the first `b` */
  GArray *loose_runs;    /* survivors outside any pair of `b` */
  guint64 counts[3];     /* of the last `g` */
  guint64 n_unlogged;    /* collections known only by those counts */

  TnLogDump *dump;
  gboolean has_detailed_roots;
} TnLogHeap;

void tn_log_heap_init(TnLogHeap *self, TnLogDamage *damage, TnLogNames *names);
void tn_log_heap_clear(TnLogHeap *self);

/* From one of `i`, `b`, `u`, `v`, `g`, `e`, `r` and `o`. */
void tn_log_heap_apply(TnLogHeap *self, const TnLogRecord *record);
void tn_log_heap_prepare_allocation(TnLogHeap *self, guint64 address, guint64 size_bytes);
void tn_log_heap_prepare_mark(TnLogHeap *self);

/* From Tenure's extensions. */
gboolean tn_log_heap_describe_collection(TnLogHeap *self, const gint64 *figures,
                                         const char *reason);
void tn_log_heap_end_dump(TnLogHeap *self, gboolean complete, gint64 pause_ns);

/* Whether a `b` or `g` with no line break after it can be seen to be whole. */
gboolean tn_log_heap_is_whole(const TnLogHeap *self, const TnLogRecord *record);

void tn_log_heap_finish(TnLogHeap *self, gboolean cut);
