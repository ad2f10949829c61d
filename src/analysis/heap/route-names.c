/* Routes in words. */
#include <glib/gi18n.h>

#include "analysis/heap/routes.h"
#include "analysis/units.h"

const char *tn_routes_get_name(const TnRoutes *self, guint32 route) {
  const TnRoute *at = tn_routes_get(self, route);
  return at->kind == TN_ROUTE_GAP ? "…" : tn_heap_graph_get_name(self->heap->graph, at->sample);
}

const TnHeapRoot *tn_routes_get_root(const TnRoutes *self, guint32 route) {
  const TnRoute *start = tn_routes_get(self, tn_routes_get(self, route)->start);
  return start->kind == TN_ROUTE_ROOT ? tn_heap_graph_get_root(self->heap->graph, start->sample)
                                      : NULL;
}

/* From below the root down, and then 0. */
static guint32 *list_steps(const TnRoutes *self, guint32 route) {
  guint length = tn_routes_get(self, route)->depth - (tn_routes_get_root(self, route) != NULL);
  guint32 *steps = g_new0(guint32, length + 1);
  for (; length > 0; route = tn_routes_get(self, route)->parent)
    steps[--length] = route;
  return steps;
}

GStrv tn_routes_dup_types(const TnRoutes *self, guint32 route) {
  g_autoptr(GStrvBuilder) types = g_strv_builder_new();
  g_autofree guint32 *steps = list_steps(self, route);
  for (const guint32 *step = steps; *step != 0; step++)
    g_strv_builder_add(types, tn_routes_get_name(self, *step));
  return g_strv_builder_end(types);
}

GStrv tn_routes_dup_fields(const TnRoutes *self, guint32 route) {
  g_autoptr(GStrvBuilder) fields = g_strv_builder_new();
  g_autofree guint32 *steps = list_steps(self, route);
  for (const guint32 *step = steps; *step != 0; step++) {
    g_autofree char *field = tn_via_format(&tn_routes_get(self, *step)->via);
    g_strv_builder_add(fields, field != NULL ? field : "");
  }
  return g_strv_builder_end(fields);
}

static void append_repetition(GString *text, const TnRoute *route) {
  g_autofree char *count = tn_format_count(route->n_nodes);
  if (route->repeating_field != NULL)
    g_string_append_printf(text, _(" (%s linked by %s)"), count, route->repeating_field);
  else if (route->repeats)
    g_string_append_printf(text, _(" (%s nested)"), count);
}

char *tn_routes_format(const TnRoutes *self, guint32 route) {
  GString *text = g_string_new(NULL);
  g_autofree guint32 *steps = list_steps(self, route);
  for (const guint32 *step = steps; *step != 0; step++) {
    const TnRoute *at = tn_routes_get(self, *step);
    g_autofree char *via = tn_via_format(&at->via);
    g_autofree char *name = tn_shorten_type_name(tn_routes_get_name(self, *step));
    if (via != NULL)
      g_string_append_printf(text, at->via.kind == TN_VIA_FIELD ? ".%s" : " %s", via);
    g_string_append_printf(text, step == steps ? "%s" : " → %s", name);
    append_repetition(text, at);
  }
  return g_string_free(text, FALSE);
}

char *tn_routes_dup_key(const TnRoutes *self, guint32 route) {
  GString *key = g_string_new(NULL);
  for (; route != 0; route = tn_routes_get(self, route)->parent) {
    const char *field = tn_routes_get(self, route)->via.field;
    g_string_append_printf(key, "%s\t%s\n", tn_routes_get_name(self, route),
                           field != NULL ? field : "");
  }
  return g_string_free(key, FALSE);
}
