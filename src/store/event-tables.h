/* The tables that the runtime's events fill, beside those of the model. */
#pragma once

#include "store/bulk.h"

/* The innermost frame of a sample that found its thread outside managed code. */
#define TN_WAITING_FRAME "[native code or waiting]"

/* The provider of the events that are the rows of a Visual Studio summary. */
#define TN_SUMMARY_PROVIDER "VSPerfReport"

/* What threads did besides allocating. A row is written when its span ends. */
extern const TnBulkTable tn_table_thread_spans;
enum {
  TN_SPANS_KIND,
  TN_SPANS_THREAD,
  TN_SPANS_END_NS,
  TN_SPANS_DURATION_NS,
  TN_SPANS_SUBJECT,
  TN_SPANS_STACK,
};

typedef enum {
  TN_SPAN_GC_PAUSE,    /* of every thread; the subject is the collection's number */
  TN_SPAN_CONTENTION,  /* waiting for a lock */
  TN_SPAN_EXCEPTION,   /* an instant; the subject is its type */
  TN_SPAN_COMPILATION, /* the subject is the function */
  TN_N_SPAN_KINDS
} TnSpanKind;

typedef enum {
  TN_MARK_STACK,
  TN_MARK_FINALIZER,
  TN_MARK_HANDLE,
  TN_MARK_OLDER,
  TN_MARK_DEPENDENT,
  TN_MARK_OTHER,
  TN_N_MARK_KINDS
} TnMarkKind;

/* The columns of `collection_details` after `process`, in order. */
typedef enum {
  TN_DETAIL_NUMBER,
  TN_DETAIL_FOREGROUND,
  TN_DETAIL_REASON_CODE,
  TN_DETAIL_THREAD,
  TN_DETAIL_STACK,
  TN_DETAIL_SUSPENSION_NS,
  TN_DETAIL_COMPACTING,
  TN_DETAIL_COMPACT_REASON,
  TN_DETAIL_ASKED_GENERATION,
  TN_DETAIL_BUDGET_GENERATION,
  TN_DETAIL_CONDITIONS,
  TN_DETAIL_HEAPS,
  TN_DETAIL_MEMORY_LOAD_PERCENT,
  TN_DETAIL_ALLOCATED_BYTES,
  TN_DETAIL_PINNED_OBJECTS,
  TN_DETAIL_PINNED_BYTES,
  TN_DETAIL_HANDLES,
  TN_DETAIL_FINALIZABLE_OBJECTS,
  TN_DETAIL_MARK_NS, /* one for each TnMarkKind */
  TN_DETAIL_PLAN_NS = TN_DETAIL_MARK_NS + TN_N_MARK_KINDS,
  TN_DETAIL_RELOCATE_NS,
  TN_DETAIL_COMPACT_NS,
  TN_DETAIL_SWEEP_NS,
  TN_DETAIL_PROMOTED_BYTES, /* one for each collected generation, as is the next */
  TN_DETAIL_FREE_BYTES = TN_DETAIL_PROMOTED_BYTES + TN_N_COLLECTED_GENERATIONS,
  TN_DETAIL_SURVIVOR_RUNS = TN_DETAIL_FREE_BYTES + TN_N_COLLECTED_GENERATIONS,
  TN_N_DETAILS
} TnDetail;

/* The runtime's reasons for a collection. */
typedef enum {
  TN_REASON_SMALL_ALLOCATION,
  TN_REASON_INDUCED,
  TN_REASON_LOW_MEMORY,
  TN_REASON_EMPTY,
  TN_REASON_LARGE_ALLOCATION,
  TN_REASON_SMALL_HEAP_FULL,
  TN_REASON_LARGE_HEAP_FULL,
  TN_REASON_INDUCED_NOT_FORCED,
  TN_REASON_STRESS,
  TN_REASON_LOW_MEMORY_BLOCKING,
  TN_REASON_INDUCED_COMPACTING,
  TN_REASON_LOW_MEMORY_HOST,
  TN_REASON_PROVISIONAL_FULL,
  TN_REASON_LOW_MEMORY_HOST_BLOCKING,
  TN_REASON_TUNING_SMALL,
  TN_REASON_TUNING_LARGE,
  TN_REASON_TUNING_STEPPING,
  TN_REASON_INDUCED_AGGRESSIVE,
  TN_N_REASONS
} TnReason;

/* Adds to a figure that may be TN_UNKNOWN so far. */
static inline void tn_accumulate(gint64 *total, guint64 more) {
  *total = (gint64)(((*total == TN_UNKNOWN ? 0 : (guint64)*total) + more) & G_MAXINT64);
}

static inline void tn_accumulate_known(gint64 *total, gint64 more) {
  if (more != TN_UNKNOWN)
    tn_accumulate(total, more);
}

/* Any value may be TN_UNKNOWN. */
void tn_collection_details_write(TnStoreWriter *store, guint process,
                                 const gint64 details[TN_N_DETAILS]);
