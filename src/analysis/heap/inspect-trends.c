/* Findings that need more than one moment. */
#include <glib/gi18n.h>

#include "analysis/heap/inspector.h"
#include "analysis/heap/routes.h"

#define MIN_SNAPSHOTS 3
#define MAX_SNAPSHOTS 5
#define MAX_GROWING_TYPES 5
#define MIN_CHURNED_OBJECTS 20
#define MIN_CHURNED_BYTES 10000000

static TnWeight *weigh_types(const TnInspector *self, guint snapshot, GError **error) {
  g_autoptr(TnSelection) selection = tn_selection_copy(self->query->selection);
  tn_selection_set(selection, TN_FACET_SNAPSHOT, snapshot);
  TnQuery query = {self->query->recording, NULL, selection, self->query->cancellable};
  g_autoptr(TnWeights) weights = tn_weights_new(&query, TN_MEASURE_SNAPSHOT, error);
  return weights != NULL ? tn_weights_sum_by_type(weights) : NULL;
}

/* By type, what it gained since snapshot `first`, or nothing unless it gained at every step. */
static TnWeight *find_growth(const TnInspector *self, guint first, GError **error) {
  guint32 n_types = self->heap->graph->names->n_types;
  g_autofree TnWeight *growth = g_new0(TnWeight, n_types);
  g_autofree TnWeight *before = weigh_types(self, first, error);
  for (guint number = first + 1; before != NULL && number <= self->heap->snapshot->number;
       number++) {
    TnWeight *after = weigh_types(self, number, error);
    for (TnTypeId type = 0; after != NULL && type < n_types; type++) {
      gboolean steady = after[type].amount > before[type].amount &&
                        (number == first + 1 || growth[type].amount > 0);
      growth[type].count += after[type].count - before[type].count;
      growth[type].amount =
          steady ? growth[type].amount + after[type].amount - before[type].amount : 0;
    }
    g_free(before);
    before = after;
  }
  return before != NULL ? g_steal_pointer(&growth) : NULL;
}

/* The route by which most of a type's new objects are held. */
static guint32 find_main_route(const TnRoutes *routes, TnTypeId type) {
  guint32 best = 0;
  for (guint32 number = 1; number < routes->routes->len; number++) {
    const TnRoute *route = tn_routes_get(routes, number);
    if (route->own.objects > 0 &&
        tn_heap_graph_get_type(routes->heap->graph, route->sample) == type &&
        (best == 0 || route->own.new_bytes > tn_routes_get(routes, best)->own.new_bytes))
      best = number;
  }
  return best;
}

static void report_growth(TnInspector *self, const TnRoutes *routes, TnTypeId type,
                          const TnWeight *growth, guint first) {
  const char *name = self->heap->graph->names->types[type].name;
  guint32 route = find_main_route(routes, type);
  if (route == 0)
    return;
  TnHolder holder = tn_inspector_find_holder(self, tn_routes_get(routes, route)->sample);
  tn_inspector_report(
      self, &(TnFinding){"steady-growth",
                         tn_inspector_printf(self, _("%s grows steadily in %s"),
                                             tn_inspector_shorten(self, name), holder.short_name),
                         tn_inspector_printf(
                             self, _("It grew at every snapshot from %u to %u, by %s in all. %s"),
                             first, self->heap->snapshot->number,
                             tn_inspector_bytes(self, growth->amount), holder.sentence),
                         growth->amount, holder.name,
                         tn_allocators_get_leader(routes->allocators, route), "roots", name});
}

/* Selects only the objects of the given types, so that their routes are few. */
static void narrow_heap(TnHeap *heap, const guint32 *types, guint n_types) {
  g_autofree guint8 *wanted = g_new0(guint8, heap->graph->names->n_types);
  for (guint i = 0; i < n_types; i++)
    wanted[types[i]] = TRUE;
  for (guint32 object = 0; object < heap->graph->n_objects; object++)
    if (!wanted[tn_heap_graph_get_type(heap->graph, object)])
      heap->selected[object] = 0;
}

gboolean tn_inspect_growth(TnInspector *self, GError **error) {
  guint last = self->heap->snapshot->number, first = MAX(last, MAX_SNAPSHOTS) - MAX_SNAPSHOTS + 1;
  if (last < MIN_SNAPSHOTS)
    return TRUE;
  g_autofree TnWeight *growth = find_growth(self, first, error);
  if (growth == NULL)
    return FALSE;
  guint32 n_types = self->heap->graph->names->n_types, n_growing = 0;
  g_autofree guint64 *bytes = g_new(guint64, n_types);
  for (TnTypeId type = 0; type < n_types; type++) {
    bytes[type] = growth[type].amount;
    n_growing += bytes[type] >= self->min_bytes && n_growing < MAX_GROWING_TYPES;
  }
  if (n_growing == 0)
    return TRUE;
  g_autofree guint32 *types = tn_rank_by_weight(bytes, n_types);
  g_autoptr(TnHeap) heap = tn_heap_open(self->query, TN_HEAP_PATHS | TN_HEAP_SIGHTINGS, error);
  if (heap == NULL)
    return FALSE;
  narrow_heap(heap, types, n_growing);
  g_autoptr(TnRoutes) routes = tn_routes_new_shortest(heap, last - first, error);
  for (guint i = 0; routes != NULL && i < n_growing; i++)
    report_growth(self, routes, types[i], &growth[types[i]], first);
  return routes != NULL;
}

typedef struct {
  const TnNames *names;
  TnWeight *by_type;
  TnAllocators *allocators;
} Churn;

/* A sample's fate is not known, so all of them count. */
static void add_churn(const TnFact *facts, gsize n_facts, gpointer data) {
  Churn *self = data;
  for (const TnFact *fact = facts; fact < facts + n_facts; fact++) {
    const TnSite *site = &self->names->sites[fact->site];
    TnTypeId type = self->names->types[site->type].group;
    if (fact->end_tick == 0 && fact->weight.samples == 0)
      continue;
    tn_weight_add(&self->by_type[type], &fact->weight);
    tn_allocators_add(self->allocators, type, site->stack, fact->weight.amount);
  }
}

static guint64 find_largest_large_heap(const TnOutline *outline) {
  gint64 bytes = 0;
  for (guint i = 0; i < outline->n_collections; i++)
    bytes = MAX(bytes, outline->collections[i].generation_after_bytes[TN_GENERATION_LARGE]);
  return bytes;
}

static void report_churn(TnInspector *self, const char *type, const TnWeight *weight,
                         const char *allocated_by) {
  tn_inspector_report(
      self,
      &(TnFinding){
          "loh-churn",
          tn_inspector_printf(self,
                              weight->samples > 0 ? _("About %s large %s objects came and went")
                                                  : _("%s large %s objects came and went"),
                              tn_inspector_count(self, weight->count),
                              tn_inspector_shorten(self, type)),
          _("Objects of 85,000 bytes or more go to the large object heap, which only a full "
            "collection frees. Reuse them, as with ArrayPool, or work in smaller pieces."),
          weight->amount, NULL, allocated_by, "allocation-graph", type, 0, TN_LARGE_OBJECT_BYTES});
}

gboolean tn_inspect_large_object_churn(TnInspector *self, GError **error) {
  const TnOutline *outline = tn_recording_get_outline(self->query->recording);
  if ((outline->contents & TN_CONTENTS_ANY_ALLOCATIONS) == 0 || outline->n_collections == 0)
    return TRUE;
  const TnNames *names = tn_recording_get_names(self->query->recording, error);
  if (names == NULL)
    return FALSE;
  g_autoptr(TnSelection) selection = tn_selection_copy(self->query->selection);
  tn_selection_set(selection, TN_FACET_MIN_SIZE,
                   MAX(tn_selection_get(selection, TN_FACET_MIN_SIZE, 0), TN_LARGE_OBJECT_BYTES));
  TnQuery query = {self->query->recording, NULL, selection, self->query->cancellable};
  /* The totals are far quicker than the facts, and most often leave nothing to look for. */
  g_autoptr(TnWeights) large = tn_weights_new(&query, TN_MEASURE_ALLOCATED, error);
  if (large == NULL || large->total.count < MIN_CHURNED_OBJECTS ||
      large->total.amount < MIN_CHURNED_BYTES)
    return large != NULL;
  g_autofree TnWeight *by_type = g_new0(TnWeight, names->n_types);
  g_autoptr(TnAllocators) allocators = tn_allocators_new(names);
  Churn churn = {names, by_type, allocators};
  if (!tn_facts_scan(&query, TN_MEASURE_ALLOCATED, add_churn, &churn, error))
    return FALSE;
  /* Sampled objects must have died if they are several times what their heap ever kept. */
  guint64 min_sampled_bytes = 4 * find_largest_large_heap(outline);
  for (TnTypeId type = 0; type < names->n_types; type++)
    if (by_type[type].count >= MIN_CHURNED_OBJECTS && by_type[type].amount >= MIN_CHURNED_BYTES &&
        (by_type[type].samples == 0 || by_type[type].amount >= min_sampled_bytes))
      report_churn(self, names->types[type].name, &by_type[type],
                   tn_allocators_get_leader(allocators, type));
  return TRUE;
}
