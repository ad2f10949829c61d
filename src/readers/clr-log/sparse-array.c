#include "readers/clr-log/sparse-array.h"

#include <string.h>

#include "util/input-limits.h"

#define MIN_DENSE 1024

void tn_sparse_array_clear(TnSparseArray *self) {
  g_free(self->dense);
  g_clear_pointer(&self->wild, g_hash_table_unref);
}

static gboolean move_to_dense(gpointer key, gpointer entry, gpointer data) {
  TnSparseArray *self = data;
  guint64 id = *(guint64 *)key;
  if (id < self->n_dense)
    memcpy(self->dense + id * self->entry_size, entry, self->entry_size);
  return id < self->n_dense;
}

static void grow(TnSparseArray *self, guint64 n_dense) {
  self->dense = g_realloc_n(self->dense, n_dense, self->entry_size);
  memset(self->dense + self->n_dense * self->entry_size, 0,
         (n_dense - self->n_dense) * self->entry_size);
  self->n_dense = n_dense;
  if (self->wild != NULL)
    g_hash_table_foreach_remove(self->wild, move_to_dense, self);
}

gpointer tn_sparse_array_add(TnSparseArray *self, guint64 id) {
  self->n_added++;
  if (id >= self->n_dense && id < MIN_DENSE + 4 * self->n_added)
    grow(self, MIN_DENSE + id + id / 2);
  gpointer entry = tn_sparse_array_find(self, id);
  if (entry != NULL)
    return entry;
  if (self->wild == NULL)
    self->wild = g_hash_table_new_full(tn_hash_number, g_int64_equal, g_free, g_free);
  entry = g_malloc0(self->entry_size);
  g_hash_table_insert(self->wild, g_memdup2(&id, sizeof id), entry);
  return entry;
}
