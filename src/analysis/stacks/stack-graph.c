#include "analysis/stacks/stack-graph.h"

#include <glib/gi18n.h>

#include "analysis/units.h"

TnGraphStyle tn_stack_graph_choose_style(TnMeasure measure, gboolean by_amount) {
  const TnMeasureInfo *info = tn_measure_get_info(measure);
  TnGraphStyle style = {TN_CELL_COUNT, info->count_key, info->count_title};
  if (by_amount && measure == TN_MEASURE_CALLS)
    style = (TnGraphStyle){TN_CELL_TIME, "ms", N_("Time"), "calls", N_("Calls Within")};
  else if (by_amount && measure == TN_MEASURE_BLOCKED)
    style = (TnGraphStyle){TN_CELL_TIME, "blocked_ms", N_("Blocked"), info->count_key,
                           info->count_title};
  else if (by_amount)
    style = (TnGraphStyle){TN_CELL_BYTES, "bytes", N_("Bytes"), info->count_key, info->count_title};
  style.sources_title = N_("Callers");
  style.targets_title = N_("Callees");
  return style;
}

static void swap_layers(guint64 **layers) {
  guint64 *first = layers[0];
  layers[0] = layers[1];
  layers[1] = first;
}

static gboolean set_focus(TnGraph *self, const TnProfile *profile, const TnQuery *query) {
  gboolean any = FALSE;
  for (guint i = 0; i < self->nodes->len; i++) {
    TnGraphNode *node = tn_graph_get_node(self, i);
    node->focused = tn_profile_is_selected(profile, i);
    any |= node->focused;
  }
  if (any || !tn_selection_has(query->selection, TN_FACET_TYPE))
    return any;
  for (guint i = 0; i < self->nodes->len; i++) {
    TnGraphNode *node = tn_graph_get_node(self, i);
    any |= node->focused = node->label.is_leaf;
  }
  return any;
}

static void spare_along_paths(TnGraph *self, gboolean callers) {
  const TnPathTree *paths = self->paths;
  g_autofree guint8 *spared = g_malloc0(paths->n_nodes);
  for (guint32 i = 1; i < paths->n_nodes; i++) {
    guint32 path = callers ? paths->n_nodes - i : i;
    guint32 parent = paths->nodes[path].parent;
    TnGraphNode *node = tn_graph_get_node(self, paths->nodes[path].key);
    spared[path] |= node->focused || (!callers && spared[parent]);
    spared[parent] |= callers && spared[path];
    node->pruned &= !spared[path];
  }
}

static void prune(TnGraph *self, TnPruning pruning) {
  for (guint i = 0; i < self->nodes->len; i++)
    tn_graph_get_node(self, i)->pruned = !tn_graph_get_node(self, i)->focused;
  if (pruning != TN_PRUNE_TO_NEIGHBORS) {
    spare_along_paths(self, pruning == TN_PRUNE_TO_CALLERS);
    return;
  }
  self->only_around_focus = TRUE;
  for (guint i = 0; i < self->edges->len; i++) {
    TnGraphNode *from = tn_graph_get_node(self, g_array_index(self->edges, TnGraphEdge, i).from);
    TnGraphNode *to = tn_graph_get_node(self, g_array_index(self->edges, TnGraphEdge, i).to);
    if (from->focused || to->focused)
      from->pruned = to->pruned = FALSE;
  }
}

static gboolean is_own_code(const TnLabel *label) {
  return label->kind == TN_LABEL_FUNCTION && !tn_is_framework(label->name, label->module);
}

/* The program's function on whose behalf .NET's `allocator` did most of its allocating, if any. */
static guint find_client(const TnGraph *self, guint allocator) {
  const TnPathTree *paths = self->paths;
  g_autofree guint8 *own_code = g_malloc(self->nodes->len);
  for (guint i = 0; i < self->nodes->len; i++)
    own_code[i] = is_own_code(&tn_graph_get_node(self, i)->label);
  g_autofree guint32 *clients = g_new(guint32, paths->n_nodes);
  g_autofree guint64 *weights = g_new0(guint64, self->nodes->len);
  clients[0] = TN_NO_KEY;
  for (guint32 path = 1; path < paths->n_nodes; path++) {
    TnPathNode step = paths->nodes[path];
    guint32 client = clients[path] = own_code[step.key] ? step.key : clients[step.parent];
    if (client == TN_NO_KEY || paths->nodes[step.parent].key != allocator)
      continue;
    weights[client] += paths->own[0][path];
    if (weights[client] > tn_graph_get_node(self, allocator)->own_weight / 2)
      return client;
  }
  return TN_NO_KEY;
}

static void name_top_allocator(TnGraph *self) {
  const TnGraphNode *top = NULL;
  const TnGraphNode *type = NULL;
  guint n_types = 0;
  for (guint i = 0; i < self->nodes->len; i++) {
    const TnGraphNode *node = tn_graph_get_node(self, i);
    if (node->label.is_leaf) {
      type = node;
      n_types++;
    } else if (node->label.kind == TN_LABEL_FUNCTION && !node->pruned &&
               node->own_weight > (top != NULL ? top->own_weight : 0)) {
      top = node;
      self->headline_node = i;
    }
  }
  if (top == NULL || type == NULL)
    return;
  g_autofree char *name = tn_label_shorten(TN_LABEL_FUNCTION, top->label.name);
  g_autofree char *share = top->own_weight == self->weight
                               ? g_strdup(_("all"))
                               : tn_format_share((double)top->own_weight / self->weight);
  g_autofree char *whole = tn_graph_format_weight(self, self->weight);
  g_autofree char *type_name = tn_shorten_type_name(type->label.name);
  g_autofree char *what =
      n_types == 1 ? g_strdup_printf(_("%1$s of %2$s"), whole, type_name) : g_strdup(whole);
  guint client = is_own_code(&top->label) ? TN_NO_KEY : find_client(self, self->headline_node);
  if (client == TN_NO_KEY) {
    self->headline = g_strdup_printf(_("%1$s allocated %2$s of the %3$s."), name, share, what);
    return;
  }
  g_autofree char *client_name =
      tn_label_shorten(TN_LABEL_FUNCTION, tn_graph_get_node(self, client)->label.name);
  self->headline = g_strdup_printf(_("%1$s allocated %2$s of the %3$s, mostly for %4$s."), name,
                                   share, what, client_name);
}

TnGraph *tn_stack_graph_new(const TnQuery *query, const TnStackGraphSpec *spec, GError **error) {
  g_autoptr(TnProfile) profile = tn_profile_new(
      query, &(TnProfileSpec){spec->measure, TN_LABEL_FUNCTION, spec->leaves}, error);
  if (profile == NULL)
    return NULL;
  gboolean by_amount = profile->strands[0].has_amount && !spec->by_count;
  TnGraphStyle style = tn_stack_graph_choose_style(spec->measure, by_amount);
  TnGraph *self = tn_graph_new(&style);
  self->estimated = profile->total.samples > 0;
  for (guint key = 0; key < profile->labels->len; key++)
    tn_graph_add_node(self, tn_profile_get_label(profile, key));
  self->paths = g_steal_pointer(&profile->tree);
  if (by_amount) {
    swap_layers(self->paths->own);
    swap_layers(self->paths->total);
  }
  tn_graph_finish(self);
  if (set_focus(self, profile, query) && spec->pruning != TN_PRUNE_NOTHING)
    prune(self, spec->pruning);
  if (tn_measure_get_info(spec->measure)->of_objects)
    name_top_allocator(self);
  return self;
}
