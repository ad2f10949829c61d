#include "analysis/stacks/call-tree.h"

#include <glib/gi18n.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/counted-functions.h"
#include "analysis/source/source-index.h"
#include "analysis/stacks/figures.h"
#include "analysis/units.h"
#include "base/order.h"

/* What reading stacks backwards may cost for each row that is asked for. */
#define STEPS_PER_ROW 500

/* What a call on the hot path must have of its caller's weight, and of the whole. */
#define MIN_HOT_SHARE_OF_CALLER 0.4
#define MIN_HOT_SHARE 0.1

/* The columns after the name and the figures. */
enum { SHARE, ORDER, HOT_PATH, KIND, MODULE, WIDTH, CHANGE, STACK, LINKS };
#define PLACE (LINKS + TN_N_LINK_COLUMNS)
#define N_OTHERS (PLACE + TN_N_PLACE_COLUMNS)

/* A row to be written: `node`, or else those of its children that were not chosen. */
typedef struct {
  guint32 node;
  gboolean is_rest;
  gboolean hot;
  guint parent_row;
  guint32 top_key;
  gint64 weight;
  guint64 last_weight; /* of the last strand, which orders types beside time */
} Pending;

typedef struct {
  const TnCallTreeSpec *spec;
  const TnProfile *profile;
  const TnSourceIndex *index;
  TnFigures figures;
  guint layer; /* of the main figure */
  guint8 *chosen;
  GArray *pending;
  TnTable *table;
  guint32 hot_end;
  gboolean gathered;
} Writer;

static void prepare_table(Writer *self) {
  const TnCallTreeSpec *spec = self->spec;
  TnColumnFlags in_one = spec->compares ? TN_COLUMN_HIDDEN : 0;
  TnColumn others[] = {
      [SHARE] = {"share", N_("Share"), TN_CELL_SHARE,
                 spec->companions ? in_one | TN_COLUMN_DETAIL : in_one},
      [ORDER] = {"order", N_("First Run"), TN_CELL_ID,
                 self->profile->timed ? in_one | TN_COLUMN_DETAIL : in_one},
      [HOT_PATH] = {"hot_path", N_("Hot Path"), TN_CELL_BOOLEAN, TN_COLUMN_DETAIL},
      [KIND] = {"kind", N_("Kind"), TN_CELL_TEXT, TN_COLUMN_DETAIL},
      [MODULE] = {"module", N_("Module"), TN_CELL_TEXT, TN_COLUMN_DETAIL},
      [WIDTH] = {"width", "", TN_CELL_COUNT, TN_COLUMN_HIDDEN},
      [CHANGE] = {spec->compares ? "change" : "no_change", "", TN_CELL_REAL, TN_COLUMN_HIDDEN},
      [STACK] = {"link_stack", "", TN_CELL_ID, TN_COLUMN_HIDDEN, TN_FACET_STACK},
  };
  g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(TnColumn));
  g_array_append_val(columns, ((TnColumn){"name", N_("Name"), TN_CELL_TEXT}));
  tn_figures_init(&self->figures, self->profile,
                  spec->bottom_up ? TN_FIGURES_BOTTOM_UP : TN_FIGURES_TOP_DOWN, columns);
  g_array_append_vals(columns, others, G_N_ELEMENTS(others));
  g_array_append_vals(columns, tn_link_columns, TN_N_LINK_COLUMNS);
  tn_source_index_append_columns(self->index, FALSE, columns);
  self->table = tn_profile_new_table(self->profile, columns);
}

/* In a comparison, a loss weighs as much as a gain. */
static gint64 weigh(const Writer *self, guint64 *const *weights, guint32 node) {
  guint64 old = self->spec->compares ? weights[self->layer + TN_BASELINE_LAYERS][node] : 0;
  guint64 new = weights[self->layer][node];
  return (gint64)(MAX(new, old) - MIN(new, old));
}

static void fill_links(const Writer *self, const Pending *row, const TnLabel *label,
                       TnCell *cells) {
  const TnCallTreeSpec *spec = self->spec;
  TnPathNode node = self->profile->tree->nodes[row->node];
  gboolean is_one_stack = !spec->bottom_up && !spec->folds_recursion && !spec->compares &&
                          !row->is_rest && node.origin != 0 &&
                          (label->kind == TN_LABEL_FUNCTION || label->is_leaf);
  tn_label_fill_link_cells(label, cells + LINKS);
  cells[STACK].integer = is_one_stack ? node.origin : TN_UNKNOWN;
  if (is_one_stack)
    cells[LINKS + TN_LINK_FUNCTION].text = NULL;
  if (label->facet == TN_FACET_NONE)
    return;
  const TnLabel *top = tn_profile_get_label(self->profile, row->top_key);
  if (top->facet == TN_FACET_THREAD)
    cells[LINKS + TN_LINK_THREAD].integer = top->value;
  else if (top->facet == TN_FACET_TYPE)
    cells[LINKS + TN_LINK_TYPE].text = top->pattern;
}

/* Returns how many nodes it stands for. */
static guint fill_rest(const Writer *self, guint32 parent, TnCell *cells) {
  guint n_nodes = 0;
  TN_FOR_EACH_CHILD(self->profile->tree, parent, child) {
    if (!self->chosen[child]) {
      tn_figures_add_node(&self->figures, child, cells);
      n_nodes++;
    }
  }
  return n_nodes;
}

/* In a comparison the main figure is a difference, after the old and the new value. */
static void fill_proportions(const Writer *self, const TnCell *weight, TnCell *cells) {
  guint64 whole = self->profile->tree->total[self->layer][0];
  cells[SHARE].real = (double)weight->integer / MAX(whole, 1);
  cells[WIDTH].integer = weight->integer;
  if (self->spec->compares) {
    cells[WIDTH].integer = (gint64)((guint64)weight[-2].integer + (guint64)weight[-1].integer);
    cells[CHANGE].real =
        (double)weight->integer / MAX(MAX(weight[-2].integer, weight[-1].integer), 1);
  }
}

static guint write_row(Writer *self, const Pending *row) {
  TnPathNode node = self->profile->tree->nodes[row->node];
  guint32 key = row->is_rest ? self->profile->rest_key : node.key;
  const TnLabel *label = tn_profile_get_label(self->profile, key);
  TnCell cells[1 + TN_MAX_FIGURE_CELLS + N_OTHERS];
  TnCell *others = cells + 1 + self->figures.n_cells;
  char rest_name[64];
  memset(cells, 0, (1 + self->figures.n_cells + N_OTHERS) * sizeof(TnCell));
  cells[0].text = label->name;
  if (row->is_rest) {
    g_snprintf(rest_name, sizeof rest_name, _("[%u more]"), fill_rest(self, row->node, cells + 1));
    cells[0].text = rest_name;
  } else {
    tn_figures_fill_node(&self->figures, row->node, cells + 1);
  }
  self->gathered |= key == self->profile->rest_key;
  fill_proportions(self, cells + 1 + self->figures.weight_cell, others);
  others[ORDER].integer = label->kind != TN_LABEL_OTHER ? node.origin : TN_UNKNOWN;
  others[HOT_PATH].integer = row->hot;
  others[KIND].text = tn_label_kind_get_name(label->kind);
  others[MODULE].text = label->module;
  fill_links(self, row, label, others);
  g_autofree char *place G_GNUC_UNUSED =
      tn_source_index_fill_cells(self->index, label->name, others + PLACE);
  return tn_table_add_child(self->table, row->parent_row, cells);
}

/* Lightest first, as they are taken from the end. */
static int compare_pending(const void *a, const void *b) {
  const Pending *one = a;
  const Pending *other = b;
  if (one->weight != other->weight)
    return TN_COMPARE(one->weight, other->weight);
  if (one->last_weight != other->last_weight)
    return TN_COMPARE(one->last_weight, other->last_weight);
  return one->node > other->node ? -1 : 1;
}

/* The hot path follows the heaviest call until the weight stays in a function or fans out. */
static void extend_hot_path(Writer *self, const Pending *parent, Pending *children, guint n) {
  const TnPathTree *tree = self->profile->tree;
  gint64 own = self->spec->bottom_up ? 0 : weigh(self, tree->own, parent->node);
  Pending *heaviest = NULL;
  for (Pending *child = children; child < children + n; child++) {
    guint32 key = tree->nodes[child->node].key;
    if (!self->spec->bottom_up && tn_profile_get_label(self->profile, key)->is_leaf)
      own += child->weight;
    else if (key != self->profile->rest_key)
      heaviest = child;
  }
  if (heaviest != NULL && heaviest->weight > MAX(own, 0) &&
      heaviest->weight >= MIN_HOT_SHARE_OF_CALLER * parent->weight &&
      heaviest->weight >= MIN_HOT_SHARE * weigh(self, tree->total, 0)) {
    heaviest->hot = TRUE;
    self->hot_end = heaviest->node;
  }
}

static void push_children(Writer *self, const Pending *parent, guint row) {
  const TnPathTree *tree = self->profile->tree;
  TN_FOR_EACH_CHILD(tree, parent->node, child) {
    if (!self->chosen[child]) {
      guint32 top_key = parent->top_key;
      g_array_append_val(self->pending, ((Pending){parent->node, TRUE, FALSE, row, top_key}));
      break;
    }
  }
  guint first = self->pending->len;
  const TnStrand *last = &self->profile->strands[self->profile->n_strands - 1];
  TN_FOR_EACH_CHILD(tree, parent->node, child) {
    guint32 top_key = parent->node == 0 ? tree->nodes[child].key : parent->top_key;
    Pending next = {child, FALSE, FALSE, row, top_key, weigh(self, tree->total, child)};
    if (self->profile->timed)
      next.last_weight = tree->total[tn_strand_get_weight_layer(last)][child];
    if (self->chosen[child])
      g_array_append_val(self->pending, next);
  }
  guint n_children = self->pending->len - first;
  if (n_children == 0)
    return;
  Pending *children = &g_array_index(self->pending, Pending, first);
  qsort(children, n_children, sizeof(Pending), compare_pending);
  if (parent->hot)
    extend_hot_path(self, parent, children, n_children);
}

static void add_notes(const Writer *self) {
  const TnPathTree *tree = self->profile->tree;
  const TnCallTreeSpec *spec = self->spec;
  if (self->hot_end != 0 && spec->companions && !spec->bottom_up && !spec->compares) {
    const TnLabel *label = tn_profile_get_label(self->profile, tree->nodes[self->hot_end].key);
    const guint64 *totals = tree->total[self->layer];
    g_autofree char *share = tn_format_share((double)totals[self->hot_end] / totals[0]);
    tn_table_add_note(self->table, _("The hot path ends in %1$s, with %2$s of the whole."),
                      label->name, share);
  }
  if (spec->compares)
    tn_figures_note_total_change(&self->figures, self->table);
  if (self->gathered)
    tn_table_add_note(self->table, _("The lightest calls are gathered under “more”. Narrow the "
                                     "selection, or ask for all rows, to see them."));
}

/* A bit for each layer by which a row can earn its place. */
static guint get_ranking_layers(const TnProfile *profile) {
  guint layers = 0;
  for (guint i = 0; i < profile->n_strands; i++) {
    TnMeasure measure = profile->strands[i].measure;
    if (i == 0 || measure != TN_MEASURE_COMPILED)
      layers |= 1U << tn_strand_get_weight_layer(&profile->strands[i]);
  }
  return profile->spec.compares ? layers | layers << TN_BASELINE_LAYERS : layers;
}

TnTable *tn_call_tree_new_table(const TnQuery *query, const TnCallTreeSpec *spec, GError **error) {
  TnProfileSpec profile_spec = {tn_query_get_measure_time_first(query),
                                TN_LABEL_FUNCTION,
                                spec->types ? TN_LEAVES_SITES : TN_LEAVES_NONE,
                                spec->by_thread,
                                spec->companions,
                                spec->compares,
                                spec->my_code};
  g_autoptr(TnProfile) profile = tn_profile_new(query, &profile_spec, error);
  g_autoptr(TnSourceIndex) index = profile != NULL ? tn_source_index_new(query, error) : NULL;
  if (index == NULL)
    return NULL;
  guint layers = get_ranking_layers(profile);
  guint n_keys = profile->labels->len;
  if (spec->folds_recursion)
    tn_profile_replace_tree(profile, tn_path_tree_fold(profile->tree, n_keys));
  if (spec->bottom_up)
    tn_profile_replace_tree(
        profile, tn_path_tree_invert(profile->tree, n_keys, layers, spec->max_rows,
                                     (guint64)STEPS_PER_ROW * spec->max_rows, profile->rest_key));
  g_autofree guint8 *chosen = tn_path_tree_choose_heaviest(profile->tree, layers, spec->max_rows);
  g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Pending));
  Writer writer = {spec,
                   profile,
                   index,
                   .layer = tn_strand_get_weight_layer(&profile->strands[0]),
                   .chosen = chosen,
                   .pending = pending};
  prepare_table(&writer);
  g_autoptr(TnTable) table = writer.table;
  push_children(&writer, &(Pending){.hot = TRUE, .top_key = profile->rest_key}, TN_NO_ROW);
  while (pending->len > 0) {
    Pending next = g_array_index(pending, Pending, pending->len - 1);
    g_array_set_size(pending, pending->len - 1);
    guint row = write_row(&writer, &next);
    if (!next.is_rest)
      push_children(&writer, &next, row);
    if (row % 4096 == 0 && g_cancellable_set_error_if_cancelled(query->cancellable, error))
      return NULL;
  }
  add_notes(&writer);
  return g_steal_pointer(&table);
}
