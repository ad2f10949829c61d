#include "exports/clr-log/log-snapshot.h"

#include <glib/gi18n.h>

#include "analysis/heap/heap-graph.h"
#include "store/core-tables.h"

typedef struct {
  TnLogLayout *layout;
  const TnOutline *outline;
  const TnHeapGraph *graph;
  guint64 *addresses; /* by object */
} Dump;

static gboolean identify_objects(const TnBulkBlock *block, gpointer data, GError **error) {
  const Dump *dump = data;
  for (guint i = 0; i < block->n_rows; i++) {
    guint64 object = block->first_row + i, tick = block->columns[TN_OBJECTS_TICK][i];
    if (object >= dump->graph->n_objects || tick >= dump->outline->n_ticks)
      return tn_fail(error, TN_ERROR_DAMAGED, _("the objects of snapshot %u are damaged"),
                     dump->graph->snapshot);
    TnTickFact key = {
        .site = dump->graph->sites[object],
        .thread = block->columns[TN_OBJECTS_THREAD][i],
        .generation = MIN(block->columns[TN_OBJECTS_GENERATION][i], TN_GENERATION_UNKNOWN),
    };
    dump->addresses[object] =
        tn_log_layout_identify(dump->layout, dump->graph->snapshot, tick, &key);
  }
  return TRUE;
}

static void write_root(TnLogWriter *writer, const Dump *dump, guint32 node) {
  static const guint8 log_kinds[] = {
      [TN_ROOT_STACK] = 1, [TN_ROOT_FINALIZER_QUEUE] = 2, [TN_ROOT_HANDLE] = 3};
  const TnHeapGraph *graph = dump->graph;
  const TnHeapRoot *root = tn_heap_graph_get_root(graph, node);
  guint64 kind = root->kind < G_N_ELEMENTS(log_kinds) ? log_kinds[root->kind] : 0;
  for (guint32 edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
    tn_log_writer_line(writer, 'e', "xdxd",
                       (guint64[]){dump->addresses[graph->targets[edge]], kind, root->flags, 0});
    if (root->name != NULL || root->kind == TN_ROOT_STATIC || root->kind == TN_ROOT_STACK)
      tn_log_writer_extension(writer, TN_LOG_EXTENSION_ROOT, (gint64[]){root->kind}, 1, root->name);
  }
}

static void write_object(TnLogWriter *writer, const Dump *dump, guint32 object) {
  const TnHeapGraph *graph = dump->graph;
  const TnSite *site = tn_heap_graph_get_site(graph, object);
  tn_log_writer_line(
      writer, 'o', "xdd",
      (guint64[]){dump->addresses[object], tn_log_name_id(site->type), site->size_bytes});
  for (guint32 edge = graph->first_edge[object]; edge < graph->first_edge[object + 1]; edge++)
    tn_log_writer_add(writer, "x", &dump->addresses[graph->targets[edge]]);
}

gboolean tn_log_write_snapshot(TnLogWriter *writer, TnLogLayout *layout, const TnQuery *query,
                               const TnSnapshotInfo *snapshot, GError **error) {
  g_autoptr(TnHeapGraph) graph =
      tn_heap_graph_open(query->recording, snapshot->number, query->cancellable, error);
  if (graph == NULL)
    return FALSE;
  g_autofree guint64 *addresses = g_new0(guint64, graph->n_objects);
  Dump dump = {layout, tn_recording_get_outline(query->recording), graph, addresses};
  tn_log_layout_begin_snapshot(layout);
  guint columns = 1 << TN_OBJECTS_THREAD | 1 << TN_OBJECTS_TICK | 1 << TN_OBJECTS_GENERATION;
  if (!tn_bulk_scan(query->recording, &tn_table_objects, snapshot->number, columns,
                    identify_objects, &dump, query->cancellable, error))
    return FALSE;
  /* A dump starts at a root, and a null one is dropped. */
  tn_log_writer_line(writer, 'e', "xdxd", (guint64[]){0, 0, 0, 0});
  for (guint32 node = graph->n_objects; node < tn_heap_graph_get_unknown_root(graph); node++)
    write_root(writer, &dump, node);
  for (guint32 object = 0; object < graph->n_objects; object++)
    write_object(writer, &dump, object);
  tn_log_writer_extension(writer, TN_LOG_EXTENSION_SNAPSHOT,
                          (gint64[]){snapshot->complete, snapshot->pause_ns}, 2, NULL);
  return TRUE;
}
