#include "analysis/heap/object-details.h"

#include <glib/gi18n.h>

#include "analysis/units.h"
#include "store/core-tables.h"

#define MAX_VALUE_CHARACTERS 120

struct TnObjectDetails {
  const TnHeap *heap;
  guint64 *wanted;     /* by node */
  GHashTable *details; /* by node */
  guint hint;
};

TnObjectDetails *tn_object_details_new(const TnHeap *heap) {
  TnObjectDetails *self = g_new0(TnObjectDetails, 1);
  self->heap = heap;
  self->wanted = tn_bits_new(heap->graph->n_nodes);
  self->details = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  return self;
}

void tn_object_details_free(TnObjectDetails *self) {
  g_free(self->wanted);
  g_hash_table_unref(self->details);
  g_free(self);
}

void tn_object_details_want(TnObjectDetails *self, guint32 node) {
  static const TnObjectDetail unknown = {TN_UNKNOWN, TN_UNKNOWN, TN_GENERATION_UNKNOWN,
                                         TN_UNKNOWN, TN_UNKNOWN, TN_UNKNOWN};
  tn_bits_set(self->wanted, node);
  g_hash_table_insert(self->details, GUINT_TO_POINTER(node), g_memdup2(&unknown, sizeof unknown));
}

static inline TnObjectDetail *find_detail(const TnObjectDetails *self, guint64 node) {
  return node < self->heap->graph->n_nodes && tn_bits_get(self->wanted, node)
             ? g_hash_table_lookup(self->details, GUINT_TO_POINTER(node))
             : NULL;
}

const TnObjectDetail *tn_object_details_get(const TnObjectDetails *self, guint32 node) {
  return find_detail(self, node);
}

static TnObjectDetail *find_by_address(TnObjectDetails *self, guint64 address) {
  return find_detail(self,
                     tn_address_index_find(&self->heap->graph->addresses, address, &self->hint));
}

static gboolean visit_objects(const TnBulkBlock *block, gpointer data, GError **error) {
  TnObjectDetails *self = data;
  const TnOutline *outline = tn_recording_get_outline(self->heap->query->recording);
  for (guint i = 0; i < block->n_rows; i++) {
    guint64 object = block->first_row + i, tick = block->columns[TN_OBJECTS_TICK][i];
    TnObjectDetail *detail = find_detail(self, object);
    if (detail == NULL || object >= self->heap->graph->n_objects)
      continue;
    detail->generation = MIN(block->columns[TN_OBJECTS_GENERATION][i], TN_GENERATION_UNKNOWN);
    /* Without a stack, the tick is only when the object was first seen. */
    if (tick < outline->n_ticks && tn_heap_graph_get_site(self->heap->graph, object)->stack != 0)
      detail->age_ns = self->heap->snapshot->time_ns - outline->ticks[tick].time_ns;
  }
  return TRUE;
}

static gboolean visit_strings(const TnBulkBlock *block, gpointer data, GError **error) {
  for (guint i = 0; i < block->n_rows; i++) {
    TnObjectDetail *detail = find_by_address(data, block->columns[TN_STRINGS_ADDRESS][i]);
    if (detail != NULL)
      detail->hash = (gint64)block->columns[TN_STRINGS_HASH][i];
  }
  return TRUE;
}

static gboolean visit_arrays(const TnBulkBlock *block, gpointer data, GError **error) {
  for (guint i = 0; i < block->n_rows; i++) {
    TnObjectDetail *detail = find_by_address(data, block->columns[TN_ARRAYS_ADDRESS][i]);
    if (detail != NULL) {
      detail->length = (gint64)block->columns[TN_ARRAYS_LENGTH][i];
      detail->n_used = (gint64)block->columns[TN_ARRAYS_USED][i];
    }
  }
  return TRUE;
}

static gboolean scan(TnObjectDetails *self, const TnBulkTable *table, guint mask, TnBulkVisit visit,
                     GError **error) {
  const TnQuery *query = self->heap->query;
  return tn_bulk_scan(query->recording, table, self->heap->snapshot->number, mask, visit, self,
                      query->cancellable, error);
}

gboolean tn_object_details_load(TnObjectDetails *self, GError **error) {
  const TnDominators *tree = self->heap->dominators;
  if (g_hash_table_size(self->details) == 0)
    return TRUE;
  for (guint32 place = 0; tree != NULL && place < tree->n_places; place++) {
    TnObjectDetail *detail = find_detail(self, tree->nodes[place]);
    if (detail != NULL)
      detail->retained_bytes = (gint64)tn_dominators_get_retained(tree, place);
  }
  return scan(self, &tn_table_objects, 1 << TN_OBJECTS_TICK | 1 << TN_OBJECTS_GENERATION,
              visit_objects, error) &&
         scan(self, &tn_table_strings, TN_BULK_ALL_COLUMNS, visit_strings, error) &&
         scan(self, &tn_table_arrays, TN_BULK_ALL_COLUMNS, visit_arrays, error);
}

static gboolean quote_value(sqlite3_stmt *row, gpointer data, GError **error) {
  g_autofree char *value = tn_row_dup_text(row, 0, "");
  GString *text = g_string_new("“");
  const char *at = value;
  for (guint i = 0; *at != '\0' && i < MAX_VALUE_CHARACTERS; i++, at = g_utf8_next_char(at))
    g_string_append_unichar(text,
                            g_unichar_iscntrl(g_utf8_get_char(at)) ? ' ' : g_utf8_get_char(at));
  g_string_append(text, *at != '\0' ? "…”" : "”");
  *(char **)data = g_string_free(text, FALSE);
  return TRUE;
}

char *tn_quote_string_value(TnRecording *recording, gint64 hash) {
  char *text = NULL;
  tn_recording_select(recording, quote_value, &text, NULL, NULL,
                      "SELECT value FROM string_values WHERE process = ?1 AND hash = ?2 LIMIT 1",
                      "l", hash);
  return text;
}

char *tn_object_details_format_value(const TnObjectDetails *self, guint32 node) {
  const TnObjectDetail *detail = find_detail(self, node);
  if (detail->length != TN_UNKNOWN) {
    g_autofree char *length = tn_format_count(detail->length);
    g_autofree char *used = tn_format_count(detail->n_used);
    return g_strdup_printf(_("%s of %s used"), used, length);
  }
  char *text = detail->hash != TN_UNKNOWN
                   ? tn_quote_string_value(self->heap->query->recording, detail->hash)
                   : NULL;
  return text != NULL ? text : g_strdup("");
}
