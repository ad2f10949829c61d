/* The collections that start in the selected time, each with its details. */
#pragma once

#include "analysis/table.h"
#include "store/event-tables.h"

/* Where a pause goes. */
typedef enum {
  TN_PHASE_SUSPENSION,
  TN_PHASE_MARK, /* one for each TnMarkKind */
  TN_PHASE_PLAN = TN_PHASE_MARK + TN_N_MARK_KINDS,
  TN_PHASE_RELOCATE,
  TN_PHASE_COMPACT,
  TN_PHASE_SWEEP,
  TN_PHASE_BACKGROUND, /* the pauses of a background collection, which has no finer events */
  TN_PHASE_REST,
  TN_N_PHASES
} TnPhase;

/* Generations 0, 1 and 2 when blocking, and then: */
enum { TN_GC_KIND_BACKGROUND = 3, TN_N_GC_KINDS };

typedef struct {
  const TnCollection *collection;
  gint64 details[TN_N_DETAILS];
  /* The time that led up to it: from just after the start of the one before, to just after its
   * own. */
  gint64 since_ns, until_ns;
  double imbalance; /* the most that one heap promoted, over the mean; NAN if unknown */
} TnGc;

/* Counted by reference. */
typedef struct {
  TnRecording *recording;
  TnGc *items;
  guint n_items;
  gint64 start_ns, end_ns;
  gint64 pause_ns; /* the program's own, in all; may be TN_UNKNOWN */
} TnGcList;

TnGcList *tn_gc_list_new(const TnQuery *query, GError **error);
void tn_gc_list_unref(TnGcList *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnGcList, tn_gc_list_unref)

/* A table that keeps the list for its chart. */
TnTable *tn_gc_list_new_table(TnGcList *self, const TnColumn *columns, guint n_columns);
/* A new reference. */
TnGcList *tn_gc_list_from_table(const TnTable *table);

/* The selected time, within the recording's. */
void tn_query_get_time_range(const TnQuery *query, gint64 *out_start_ns, gint64 *out_end_ns);

int tn_gc_get_kind(const TnGc *self);
const char *tn_gc_kind_get_title(int kind);

/* May be TN_UNKNOWN. */
/* If so, the report is part of its background or remaining phase. */
gboolean tn_gc_reported_survivors(const TnGc *self);
gint64 tn_gc_get_phase_ns(const TnGc *self, TnPhase phase);
/* TN_N_PHASES if none is known. */
TnPhase tn_gc_get_longest_phase(const TnGc *self);
/* In lower case: "marking from handles". */
const char *tn_phase_get_title(TnPhase phase);

/* Fragmentation, in all generations; may be TN_UNKNOWN. */
gint64 tn_gc_get_free_bytes(const TnGc *self);
/* Why it collected the generation that it did, and why it compacted; NULL if unknown. */
char *tn_gc_dup_condemned_because(const TnGc *self);
const char *tn_gc_get_compacted_because(const TnGc *self);

/* Whether one of the outline's collections was still at work in the background when the next began.
 * Its size afterwards then belongs to a later moment than the next one's. */
gboolean tn_collection_is_overtaken(const TnCollection *self, const TnOutline *outline);
