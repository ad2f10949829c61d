#include "analysis/heap/heap.h"

#include "analysis/units.h"
#include "base/order.h"

#include <glib/gi18n.h>

typedef struct {
  TnHeap *heap;
  const TnSnapshotInfo *snapshots;
  gboolean counts_sightings;
  TnTick last_tick;
  guint8 last_sightings; /* 0 at first */
  guint hint;
} Marker;

gboolean tn_recording_follows_objects(TnRecording *recording) {
  return (tn_recording_get_outline(recording)->contents & TN_CONTENTS_SURVIVAL) != 0;
}

static guint8 count_sightings(Marker *self, TnTick tick) {
  if (self->last_sightings == 0 || tick != self->last_tick) {
    guint number = self->heap->snapshot->number, count = 1;
    while (count < MIN(number, G_MAXUINT8) && tick < self->snapshots[number - count - 1].tick)
      count++;
    self->last_tick = tick;
    self->last_sightings = count;
  }
  return self->last_sightings;
}

static void mark_objects(const TnPlacedObject *objects, gsize n_objects, gpointer data) {
  Marker *self = data;
  const TnAddressIndex *index = &self->heap->graph->addresses;
  for (gsize i = 0; i < n_objects; i++) {
    guint32 object = tn_address_index_find(index, objects[i].address, &self->hint);
    if (object != TN_NO_NODE)
      self->heap->selected[object] =
          self->counts_sightings ? count_sightings(self, objects[i].fact.tick) : 1;
  }
}

static gboolean selects_by_site_alone(const TnSelection *selection) {
  for (TnFacet facet = TN_FACET_NONE + 1; facet < TN_N_FACETS; facet++)
    if (tn_selection_has(selection, facet) && facet != TN_FACET_MEASURE &&
        facet != TN_FACET_SNAPSHOT && facet != TN_FACET_MIN_SIZE && facet != TN_FACET_MAX_SIZE &&
        facet != TN_FACET_STACK && facet != TN_FACET_FINALIZABLE && facet != TN_FACET_TYPE &&
        facet != TN_FACET_FUNCTION)
      return FALSE;
  return TRUE;
}

static gboolean select_one(TnHeap *self, guint64 address, GError **error) {
  self->chosen = tn_heap_graph_find_object(self->graph, address);
  if (self->chosen == TN_NO_NODE) {
    g_autofree char *text = tn_format_address(address);
    return tn_fail(error, TN_ERROR_ABSENT,
                   _("Snapshot %u has no object at %s; objects move between snapshots"),
                   self->snapshot->number, text);
  }
  self->selected[self->chosen] = 1;
  return TRUE;
}

static gboolean select_objects(TnHeap *self, TnHeapParts parts, GError **error) {
  const TnQuery *query = self->query;
  const TnHeapGraph *graph = self->graph;
  self->selected = g_new0(guint8, (gsize)graph->n_objects + 1);
  if (tn_selection_has(query->selection, TN_FACET_OBJECT))
    return select_one(self, tn_selection_get(query->selection, TN_FACET_OBJECT, 0), error);

  Marker marker = {self, tn_recording_get_outline(query->recording)->snapshots,
                   (parts & TN_HEAP_SIGHTINGS) != 0 && self->snapshot->number > 1 &&
                       tn_recording_follows_objects(query->recording)};
  if (marker.counts_sightings || !selects_by_site_alone(query->selection))
    return tn_objects_scan(query, TN_MEASURE_SNAPSHOT, mark_objects, &marker, error);

  g_autoptr(TnFilter) filter = tn_filter_new(query, TN_MEASURE_SNAPSHOT, error);
  if (filter == NULL)
    return FALSE;
  for (guint32 object = 0; object < graph->n_objects; object++)
    self->selected[object] = filter->site_matches[graph->sites[object]] != 0;
  return TRUE;
}

TnHeap *tn_heap_open(const TnQuery *query, TnHeapParts parts, GError **error) {
  g_autoptr(TnHeap) self = g_new(TnHeap, 1);
  *self = (TnHeap){query, tn_query_get_snapshot(query, error), .chosen = TN_NO_NODE};
  if (self->snapshot == NULL)
    return NULL;
  TnRecording *recording = query->recording;
  self->graph = tn_heap_graph_open(recording, self->snapshot->number, query->cancellable, error);
  if (self->graph == NULL)
    return NULL;
  if ((parts & TN_HEAP_DOMINATORS) != 0) {
    self->dominators = tn_dominators_open(recording, self->graph, query->cancellable, error);
    if (self->dominators == NULL)
      return NULL;
  }
  if ((parts & TN_HEAP_PATHS) != 0) {
    self->paths = tn_root_paths_open(recording, self->graph, query->cancellable, error);
    if (self->paths == NULL)
      return NULL;
  }
  return select_objects(self, parts, error) ? g_steal_pointer(&self) : NULL;
}

void tn_heap_free(TnHeap *self) {
  g_clear_pointer(&self->paths, tn_root_paths_unref);
  g_clear_pointer(&self->dominators, tn_dominators_unref);
  g_clear_pointer(&self->graph, tn_heap_graph_unref);
  g_free(self->selected);
  g_free(self);
}

void tn_table_set_snapshot(TnTable *table, const TnSnapshotInfo *snapshot) {
  TnSelection *link = tn_table_get_common_link(table);
  tn_selection_set(link, TN_FACET_MEASURE, TN_MEASURE_SNAPSHOT);
  tn_selection_set(link, TN_FACET_SNAPSHOT, snapshot->number);
}

TnTable *tn_snapshot_table_new(TnRecording *recording, const TnSnapshotInfo *snapshot,
                               const TnColumn *columns, guint n_columns) {
  TnTable *table = tn_table_new(recording, columns, n_columns);
  tn_table_set_snapshot(table, snapshot);
  return table;
}

static int compare_weights(gconstpointer a, gconstpointer b, gpointer data) {
  const guint64 *weights = data;
  guint64 left = weights[*(const guint32 *)a], right = weights[*(const guint32 *)b];
  return TN_COMPARE(right, left);
}

guint32 *tn_rank_by_weight(const guint64 *weights, guint32 length) {
  guint32 *order = g_new(guint32, (gsize)length + 1);
  for (guint32 i = 0; i < length; i++)
    order[i] = i;
  g_qsort_with_data(order, (int)length, sizeof *order, compare_weights, (gpointer)weights);
  return order;
}
