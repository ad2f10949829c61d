#include "reports/clr-log/leak-paths.h"

#include <glib/gi18n.h>

#include "analysis/heap/root-paths.h"
#include "reports/clr-log/type-series.h"
#include "util/pair-map.h"

#define MAX_DIVERGENT 5
/* How far up from an object paths are compared and listed. */
#define MAX_STEPS 200

/* Objects that are held through the same types share a step. A run of one type is one step. */
typedef struct {
  guint32 holder; /* a step; 0 for a root */
  guint32 node;   /* the first that took this step */
  guint32 root;
  gboolean seen;
} Step;

typedef struct {
  guint32 object;
  guint32 step;
  const char *diverges_at;
} Example;

typedef struct {
  Example examples[1 + MAX_DIVERGENT];
  guint n_examples;
  gboolean grew;
  gboolean has_new;
} Suspect;

typedef struct {
  const TnHeapGraph *graph;
  TnTick since_tick;
  guint8 *ages;      /* by object */
  Suspect *suspects; /* by type */
  GArray *steps;
  TnPairMap *step_ids;
} Search;

enum { UNWANTED, OLD, NEW };

static Step *get_step(const Search *self, guint32 step) {
  return &g_array_index(self->steps, Step, step);
}

static const char *get_step_name(const Search *self, guint32 step) {
  return tn_heap_graph_get_name(self->graph, get_step(self, step)->node);
}

static void note_ages(const TnPlacedObject *objects, gsize n_objects, gpointer data) {
  Search *self = data;
  for (const TnPlacedObject *placed = objects; placed < objects + n_objects; placed++) {
    Suspect *suspect = &self->suspects[self->graph->site_types[placed->fact.site]];
    guint32 object =
        suspect->grew ? tn_heap_graph_find_object(self->graph, placed->address) : TN_NO_NODE;
    if (object == TN_NO_NODE)
      continue;
    self->ages[object] = placed->fact.tick >= self->since_tick ? NEW : OLD;
    suspect->has_new |= self->ages[object] == NEW;
  }
}

/* The first holder of `step` that differs from that of `first`, going up; NULL if none does. */
static const char *find_divergence(const Search *self, guint32 first, guint32 step) {
  for (guint i = 0; i < MAX_STEPS && step != 0 && first != 0; i++) {
    if (strcmp(get_step_name(self, first), get_step_name(self, step)) != 0)
      return get_step_name(self, step);
    first = get_step(self, first)->holder;
    step = get_step(self, step)->holder;
  }
  return NULL;
}

static void consider(Search *self, guint32 object, guint32 step) {
  Suspect *suspect = &self->suspects[tn_heap_graph_get_type(self->graph, object)];
  /* Where the source cannot tell old from new, any object may be a new one. */
  if ((suspect->has_new && self->ages[object] != NEW) || get_step(self, step)->seen ||
      suspect->n_examples > MAX_DIVERGENT)
    return;
  get_step(self, step)->seen = TRUE;
  Example example = {object, step};
  if (suspect->n_examples > 0) {
    example.diverges_at = find_divergence(self, suspect->examples[0].step, step);
    for (guint i = 0; i < suspect->n_examples; i++)
      if (g_strcmp0(example.diverges_at, suspect->examples[i].diverges_at) == 0)
        return;
  }
  suspect->examples[suspect->n_examples++] = example;
}

static guint32 take_step(Search *self, guint32 holder, guint32 node) {
  const TnHeapGraph *graph = self->graph;
  if (holder != 0) {
    guint32 last = get_step(self, holder)->node;
    TnTypeId type = tn_heap_graph_get_type(graph, node);
    if (tn_heap_graph_is_object(graph, last) && tn_heap_graph_get_type(graph, last) == type)
      return holder;
    guint32 known = tn_pair_map_intern(self->step_ids, holder, type, self->steps->len);
    if (known != self->steps->len)
      return known;
  }
  Step step = {holder, node, holder != 0 ? get_step(self, holder)->root : node};
  g_array_append_val(self->steps, step);
  return self->steps->len - 1;
}

static guint32 visit_node(guint32 state, guint32 holder, guint32 edge, guint32 node,
                          gpointer data) {
  Search *self = data;
  guint32 step = take_step(self, state, node);
  if (tn_heap_graph_is_object(self->graph, node) && self->ages[node] != UNWANTED)
    consider(self, node, step);
  return step;
}

static void add_example(const Search *self, TnTable *table, const Example *example) {
  const char *path[MAX_STEPS + 3] = {NULL}, **first = &path[MAX_STEPS + 2];
  guint32 step = example->step;
  for (; get_step(self, step)->holder != 0 && first > path + 2; step = get_step(self, step)->holder)
    *--first = get_step_name(self, step);
  if (get_step(self, step)->holder != 0)
    *--first = "…";
  *--first = tn_heap_graph_get_name(self->graph, get_step(self, step)->root);
  tn_table_add_row(table,
                   (TnCell[]){{tn_heap_graph_get_address(self->graph, example->object)},
                              {.text = example->diverges_at},
                              {.texts = first},
                              {tn_heap_graph_get_site(self->graph, example->object)->stack}});
}

static TnTable *new_examples(const Search *self, TnRecording *recording, const Suspect *suspect) {
  static const TnColumn columns[] = {
      {"address", N_("Address"), TN_CELL_ADDRESS},
      {"diverges_at", N_("Diverges At"), TN_CELL_TEXT},
      {"path", N_("Path"), TN_CELL_TEXTS},
      {"frames", N_("Allocated By"), TN_CELL_STACK},
  };
  TnTable *table = tn_table_new(recording, columns, G_N_ELEMENTS(columns));
  for (guint i = 0; i < suspect->n_examples; i++)
    add_example(self, table, &suspect->examples[i]);
  return table;
}

static TnTable *new_table(const Search *self, TnRecording *recording, const TnTypeSeries *series) {
  static const TnColumn columns[] = {
      {"type", N_("Type"), TN_CELL_TEXT, 0, TN_FACET_TYPE},
      {"old_objects", N_("Objects Before"), TN_CELL_COUNT},
      {"old_bytes", N_("Bytes Before"), TN_CELL_BYTES, TN_COLUMN_DETAIL},
      {"new_objects", N_("Objects After"), TN_CELL_COUNT},
      {"new_bytes", N_("Bytes After"), TN_CELL_BYTES, TN_COLUMN_DETAIL},
      {"objects_delta", N_("Objects Gained"), TN_CELL_COUNT, TN_COLUMN_SIGNED},
      {"bytes_delta", N_("Bytes Gained"), TN_CELL_BYTES, TN_COLUMN_SIGNED | TN_COLUMN_WEIGHT},
      {"examples", N_("Examples"), TN_CELL_TABLE, TN_COLUMN_DETAIL},
      {"path", N_("Held By"), TN_CELL_TEXTS},
  };
  TnTable *table = tn_table_new(recording, columns, G_N_ELEMENTS(columns));
  for (guint i = 0; i < series->rows->len; i++) {
    const TnTypeRow *row = series->rows->pdata[i];
    const TnWeight *old = &row->weights[0], *new = &row->weights[1];
    const Suspect *suspect = &self->suspects[row->type];
    if (!suspect->grew)
      continue;
    TnTable *examples = new_examples(self, recording, suspect);
    const TnCell *first = suspect->n_examples > 0 ? tn_table_get_row(examples, 0) : NULL;
    tn_table_add_row(
        table, (TnCell[]){{.text = series->names->types[row->type].name},
                          {old->count},
                          {old->amount},
                          {new->count},
                          {new->amount},
                          {new->count - old->count},
                          {new->amount - old->amount},
                          {.table = examples},
                          {.texts = first != NULL ? first[TN_LEAK_EXAMPLE_PATH].texts : NULL}});
  }
  return table;
}

static TnTable *search(const TnQuery *query, const guint *numbers, const TnTypeSeries *series,
                       GError **error) {
  g_autoptr(TnHeapGraph) graph =
      tn_heap_graph_open(query->recording, numbers[1], query->cancellable, error);
  g_autoptr(TnRootPaths) paths =
      graph != NULL ? tn_root_paths_open(query->recording, graph, query->cancellable, error) : NULL;
  if (paths == NULL)
    return NULL;
  g_autofree guint8 *ages = g_new0(guint8, graph->n_objects);
  g_autofree Suspect *suspects = g_new0(Suspect, series->names->n_types);
  g_autoptr(GArray) steps = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Step)), 1);
  g_auto(TnPairMap) step_ids = {0};
  for (guint i = 0; i < series->rows->len; i++) {
    const TnTypeRow *row = series->rows->pdata[i];
    suspects[row->type].grew = row->weights[1].count > row->weights[0].count;
  }
  TnTick since_tick = tn_recording_get_outline(query->recording)->snapshots[numbers[0] - 1].tick;
  Search self = {graph, since_tick, ages, suspects, steps, &step_ids};
  if (!tn_objects_scan(query, TN_MEASURE_SNAPSHOT, note_ages, &self, error) ||
      !tn_root_paths_walk(paths, graph, ages, visit_node, &self, query->cancellable, error))
    return NULL;
  return new_table(&self, query->recording, series);
}

TnTable *tn_leak_paths_new_table(const TnQuery *query, GError **error) {
  const TnSnapshotInfo *later = tn_query_get_snapshot(query, error);
  if (later == NULL)
    return NULL;
  gint64 earlier = tn_selection_get(query->selection, TN_FACET_NEW_SINCE, later->number - 1);
  if (earlier < 1 || earlier >= later->number) {
    tn_fail(error, TN_ERROR_ABSENT, _("this needs a snapshot that was taken before snapshot %u"),
            later->number);
    return NULL;
  }
  g_autoptr(TnSelection) selection = tn_selection_copy(query->selection);
  tn_selection_unset(selection, TN_FACET_NEW_SINCE);
  TnQuery of_all = {query->recording, NULL, selection, query->cancellable};
  guint numbers[] = {earlier, later->number};
  g_autoptr(TnTypeSeries) series =
      tn_type_series_new_snapshots(&of_all, numbers, 2, TN_TYPES_BY_NAME, error);
  if (series == NULL)
    return NULL;
  tn_type_series_sort_by_growth(series);
  return search(&of_all, numbers, series, error);
}
