/* Paths through the heap, merged where they pass through the same types by the same fields. A path
 * that comes back to a step it has already taken goes on from there, so a list or a tree of any
 * depth is one route. */
#pragma once

#include "analysis/heap/allocators.h"
#include "analysis/heap/heap.h"
#include "util/pair-map.h"

#define TN_N_EARLIER_SNAPSHOTS 3

typedef enum {
  TN_ROUTE_TOP, /* route 0 */
  TN_ROUTE_ROOT,
  TN_ROUTE_TYPE,
  TN_ROUTE_GAP, /* stands for the middle of paths that are too long or too varied to list */
} TnRouteKind;

typedef struct {
  guint64 objects, bytes;
  guint64 new_objects, new_bytes;
  guint64 earlier_bytes[TN_N_EARLIER_SNAPSHOTS]; /* that were there 1, 2 and 3 snapshots ago */
} TnRouteWeight;

typedef struct {
  TnRouteKind kind;
  guint32 parent; /* a smaller number */
  guint32 start;  /* its ancestor right below the top, or itself */
  guint depth;
  guint32 sample;  /* the first node that took it */
  guint32 n_nodes; /* that took it, charged or not */
  TnVia via;       /* from the parent */
  gboolean repeats;
  const char *repeating_field; /* by which its objects refer to one another, or NULL */
  TnRouteWeight own, total;
} TnRoute;

typedef struct {
  const TnHeap *heap;
  GArray *routes;
  TnAllocators *allocators; /* by route: of its new objects */
  gboolean has_gaps;

  /* Private. */
  guint max_new_sightings;
  TnPairMap fields, steps, moves;
  GArray *destinations; /* by move */
  struct {
    guint32 from, type, to;
    TnVia via;
  } last;
} TnRoutes;

/* The shortest root paths of the selected objects; needs TN_HEAP_PATHS. Objects count as new if no
 * more than `max_new_sightings` snapshots have held them. */
TnRoutes *tn_routes_new_shortest(const TnHeap *heap, guint max_new_sightings, GError **error);
/* The dominator tree, with the selected objects and all that they retain. */
TnRoutes *tn_routes_new_dominating(const TnHeap *heap, GError **error);
void tn_routes_free(TnRoutes *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnRoutes, tn_routes_free)

static inline const TnRoute *tn_routes_get(const TnRoutes *self, guint32 route) {
  return &g_array_index(self->routes, TnRoute, route);
}

/* Every route, by falling bytes: its total, which puts parents first, or its own. */
guint32 *tn_routes_rank(const TnRoutes *self, gboolean by_total);

/* A type, a root's title, or an ellipsis. */
const char *tn_routes_get_name(const TnRoutes *self, guint32 route);
/* NULL if it starts at an object. */
const TnHeapRoot *tn_routes_get_root(const TnRoutes *self, guint32 route);
/* From below the root down: each type, and how the step before refers to it ("" if unknown). */
GStrv tn_routes_dup_types(const TnRoutes *self, guint32 route);
GStrv tn_routes_dup_fields(const TnRoutes *self, guint32 route);
/* From below the root down, on one line: "List<Order>._items → Order[] [17] → Order". */
char *tn_routes_format(const TnRoutes *self, guint32 route);
/* Equal for the same route in another snapshot. */
char *tn_routes_dup_key(const TnRoutes *self, guint32 route);
