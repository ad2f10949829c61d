/* Selected strings with the same characters, recognised by their hashes and sizes. */
#pragma once

#include "analysis/heap/heap.h"

typedef struct {
  guint64 hash;
  guint32 sample; /* one of the copies */
  guint32 n_copies;
  guint64 wasted_bytes; /* of all but one */
} TnDuplicate;

typedef struct {
  GArray *duplicates; /* of TnDuplicate, by falling waste */
  guint64 n_spare_copies, wasted_bytes;
  const char *allocated_by; /* most of the spare copies; may be NULL */
  gboolean recorded;        /* the snapshot has hashes */
} TnDuplicates;

/* `self` starts zeroed. */
gboolean tn_duplicates_find(TnDuplicates *self, const TnHeap *heap, GError **error);
void tn_duplicates_clear(TnDuplicates *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnDuplicates, tn_duplicates_clear)

TnTable *tn_duplicate_table_new(const TnQuery *query, guint max_rows, GError **error);
