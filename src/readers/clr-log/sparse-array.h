/* Entries by an id from a file. Ids that count up are a flat array; a wild one costs one entry. */
#pragma once

#include <glib.h>

typedef struct {
  gsize entry_size;
  guint8 *dense;
  guint64 n_dense;
  guint64 n_added;
  GHashTable *wild;
} TnSparseArray;

#define TN_SPARSE_ARRAY_INIT(Entry) ((TnSparseArray){sizeof(Entry)})

void tn_sparse_array_clear(TnSparseArray *self);

/* A new entry is zeroed. Adding one may move the others. */
gpointer tn_sparse_array_add(TnSparseArray *self, guint64 id);

/* For an id that was never added: NULL, or a zeroed entry. */
static inline gpointer tn_sparse_array_find(const TnSparseArray *self, guint64 id) {
  if (G_LIKELY(id < self->n_dense))
    return self->dense + id * self->entry_size;
  return self->wild != NULL ? g_hash_table_lookup(self->wild, &id) : NULL;
}
