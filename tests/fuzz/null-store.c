/* A store that keeps nothing, since making a real one takes far longer than reading an input. It
 * still looks at all that it is given, for the sanitizers' sake. */
#include "store/bulk.h"
#include "target.h"

struct TnBulkWriter {
  guint n_columns;
  guint64 last_row[TN_BULK_MAX_COLUMNS];
};

FUZZ_WRAP(TnStoreWriter *, tn_store_writer_new, const char *path, TnStoreFlags flags,
          GError **error) {
  static TnStoreWriter *store;
  return store != NULL ? store : (store = __real_tn_store_writer_new(path, flags, error));
}

FUZZ_WRAP(gboolean, tn_store_writer_finish, TnStoreWriter *self, GError **error) {
  return TRUE;
}

FUZZ_WRAP(void, tn_store_writer_free, TnStoreWriter *self) {}

FUZZ_WRAP(gint64, tn_store_write, TnStoreWriter *self, const char *sql, const char *types, ...) {
  va_list arguments;
  va_start(arguments, types);
  for (; *types != '\0'; types++) {
    if (*types == 'd') {
      va_arg(arguments, double);
      continue;
    }
    const char *pointer = va_arg(arguments, const char *);
    if (*types == 'b')
      g_free(g_memdup2(pointer, va_arg(arguments, gsize)));
    else if (*types == 's')
      g_free(g_strdup(pointer));
  }
  va_end(arguments);
  return 1;
}

FUZZ_WRAP(TnBulkWriter *, tn_bulk_writer_new, TnStoreWriter *store, guint process,
          const TnBulkTable *table, guint part) {
  TnBulkWriter *self = g_new0(TnBulkWriter, 1);
  for (const char *rest = table->columns; rest != NULL; rest = strchr(rest + 1, ' '))
    self->n_columns++;
  return self;
}

FUZZ_WRAP(void, tn_bulk_writer_set_provisional, TnBulkWriter *self) {}

FUZZ_WRAP(void, tn_bulk_writer_append, TnBulkWriter *self, const guint64 *row) {
  memcpy(self->last_row, row, self->n_columns * sizeof *row);
}

FUZZ_WRAP(TnBulkRow, tn_bulk_writer_add_row, TnBulkWriter *self) {
  return (TnBulkRow){self->last_row, 1};
}

FUZZ_WRAP(void, tn_bulk_writer_begin_flush, TnBulkWriter *self) {}

FUZZ_WRAP(void, tn_bulk_writer_flush, TnBulkWriter *self) {}

FUZZ_WRAP(void, tn_bulk_writer_free, TnBulkWriter *self) {
  g_free(self);
}
