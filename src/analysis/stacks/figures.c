#include "analysis/stacks/figures.h"

#include <glib/gi18n.h>

#include "analysis/units.h"

typedef enum {
  OF_OBJECTS,
  OF_CALLS,
  OF_WAITS,
  OF_SAMPLES,
  OF_CODE,
  OF_ASSEMBLIES,
  OF_HANDLES,
} Family;

/* RUNNING is the calls' time less the amount. */
enum { COUNT, AMOUNT, RUNNING };

/* When tables for people show a figure. */
typedef enum {
  MAJOR,   /* always */
  IN_TREE, /* in the call tree, or if its measure is the chosen one */
  MINOR,   /* if its measure is the chosen one */
  DETAIL,  /* never */
} Rank;

typedef struct {
  Family family;
  guint part;
  TnScope scope;
  Rank rank;
  const char *key, *title;
} Spec;

static const Spec specs[] = {
    {OF_OBJECTS, AMOUNT, TN_SCOPE_INCLUSIVE, MAJOR, "inclusive_bytes", N_("Bytes")},
    {OF_OBJECTS, AMOUNT, TN_SCOPE_EXCLUSIVE, MAJOR, "exclusive_bytes", N_("Own Bytes")},
    {OF_OBJECTS, COUNT, TN_SCOPE_INCLUSIVE, MAJOR, "inclusive_objects", N_("Objects")},
    {OF_OBJECTS, COUNT, TN_SCOPE_EXCLUSIVE, DETAIL, "exclusive_objects", N_("Own Objects")},
    {OF_CALLS, COUNT, TN_SCOPE_EXCLUSIVE, MAJOR, "calls", N_("Calls")},
    {OF_CALLS, AMOUNT, TN_SCOPE_INCLUSIVE, MAJOR, "inclusive_ms", N_("Time")},
    {OF_CALLS, AMOUNT, TN_SCOPE_EXCLUSIVE, MAJOR, "exclusive_ms", N_("Own Time")},
    {OF_CALLS, COUNT, TN_SCOPE_INCLUSIVE, MINOR, "inclusive_calls", N_("Calls Within")},
    {OF_CALLS, COUNT, TN_SCOPE_CALLEES, DETAIL, "calls_made", N_("Calls Made")},
    {OF_WAITS, RUNNING, TN_SCOPE_INCLUSIVE, MAJOR, "inclusive_running_ms", N_("Running")},
    {OF_WAITS, AMOUNT, TN_SCOPE_INCLUSIVE, MAJOR, "inclusive_blocked_ms", N_("Blocked")},
    {OF_WAITS, RUNNING, TN_SCOPE_EXCLUSIVE, MAJOR, "exclusive_running_ms", N_("Own Running")},
    {OF_WAITS, AMOUNT, TN_SCOPE_EXCLUSIVE, MAJOR, "exclusive_blocked_ms", N_("Own Blocked")},
    {OF_SAMPLES, COUNT, TN_SCOPE_INCLUSIVE, MAJOR, "inclusive_samples", N_("Samples")},
    {OF_SAMPLES, COUNT, TN_SCOPE_EXCLUSIVE, MAJOR, "exclusive_samples", N_("Own Samples")},
    {OF_CODE, AMOUNT, TN_SCOPE_INCLUSIVE, MINOR, "inclusive_code_bytes", N_("Code")},
    {OF_CODE, AMOUNT, TN_SCOPE_EXCLUSIVE, MINOR, "exclusive_code_bytes", N_("Own Code")},
    {OF_CODE, COUNT, TN_SCOPE_INCLUSIVE, IN_TREE, "new_functions", N_("New Functions")},
    {OF_ASSEMBLIES, COUNT, TN_SCOPE_INCLUSIVE, IN_TREE, "inclusive_assemblies", N_("Assemblies")},
    {OF_ASSEMBLIES, COUNT, TN_SCOPE_EXCLUSIVE, MINOR, "exclusive_assemblies", N_("Own Assemblies")},
    {OF_HANDLES, COUNT, TN_SCOPE_INCLUSIVE, MAJOR, "inclusive_handles", N_("Handles")},
    {OF_HANDLES, COUNT, TN_SCOPE_EXCLUSIVE, MAJOR, "exclusive_handles", N_("Own Handles")},
};

static Family get_family(TnMeasure measure) {
  switch (measure) {
  case TN_MEASURE_CALLS:
    return OF_CALLS;
  case TN_MEASURE_BLOCKED:
    return OF_WAITS;
  case TN_MEASURE_CPU_SAMPLES:
    return OF_SAMPLES;
  case TN_MEASURE_COMPILED:
    return OF_CODE;
  case TN_MEASURE_ASSEMBLIES:
    return OF_ASSEMBLIES;
  default:
    return tn_measure_get_info(measure)->of_objects ? OF_OBJECTS : OF_HANDLES;
  }
}

static const char *intern_format(const char *format, const char *text) {
  g_autofree char *result = g_strdup_printf(format, text);
  return g_intern_string(result);
}

/* The old and new values are for people only where the difference is the main figure. */
static void append_comparison(GArray *columns, TnColumn column) {
  TnColumnFlags flags = (column.flags & TN_COLUMN_WEIGHT) != 0 ? column.flags & ~TN_COLUMN_WEIGHT
                                                               : column.flags | TN_COLUMN_DETAIL;
  const char *title = _(column.title);
  TnColumn three[] = {
      {intern_format("old_%s", column.key), intern_format(_("Old %s"), title), column.kind, flags},
      {intern_format("new_%s", column.key), intern_format(_("New %s"), title), column.kind, flags},
      {intern_format("%s_delta", column.key), intern_format(_("Δ %s"), title), column.kind,
       column.flags | TN_COLUMN_SIGNED},
  };
  g_array_append_vals(columns, three, G_N_ELEMENTS(three));
}

static TnColumn make_column(const Spec *spec, const TnStrand *strand, Rank last_shown) {
  TnColumn column = {spec->key, spec->title, TN_CELL_COUNT};
  if (spec->part != COUNT)
    column.kind =
        spec->family == OF_CALLS || spec->family == OF_WAITS ? TN_CELL_TIME : TN_CELL_BYTES;
  if (spec->family == OF_OBJECTS)
    column.flags |= TN_COLUMN_ESTIMATE;
  if (spec->rank > last_shown || (spec->part == AMOUNT && !strand->has_amount))
    column.flags |= TN_COLUMN_DETAIL;
  return column;
}

static TnScope get_main_scope(TnFiguresStyle style) {
  return style == TN_FIGURES_BY_EXCLUSIVE || style == TN_FIGURES_BRIEF ? TN_SCOPE_EXCLUSIVE
                                                                       : TN_SCOPE_INCLUSIVE;
}

/* Time takes up most of a line, and leaves the rest one figure each: that of the main scope. */
static gboolean is_crowded_out(const Spec *spec, const TnProfile *profile, TnFiguresStyle style) {
  Family main_family = get_family(profile->spec.measure);
  if (!profile->timed || (main_family != OF_CALLS && main_family != OF_WAITS))
    return FALSE;
  if (spec->rank != MAJOR || spec->family == OF_CALLS)
    return spec->rank != MAJOR;
  if (profile->spec.compares && spec->family == OF_OBJECTS && spec->part == COUNT)
    return TRUE;
  if (style == TN_FIGURES_BRIEF && spec->family != main_family && spec->family != OF_OBJECTS)
    return TRUE;
  return spec->scope != get_main_scope(style);
}

/* FALSE if the profile lacks a part of it. */
static gboolean find_layers(const TnProfile *profile, const Spec *spec, const TnStrand *strand,
                            TnFigure *figure) {
  *figure = (TnFigure){strand->layer + spec->part, spec->scope};
  for (guint i = 0; spec->part == RUNNING && i < profile->n_strands; i++) {
    if (profile->strands[i].measure == TN_MEASURE_CALLS)
      *figure = (TnFigure){profile->strands[i].layer + AMOUNT, spec->scope, strand->layer + AMOUNT};
  }
  return spec->part != RUNNING || figure->less_layer != 0;
}

/* Older runtimes' samples give bytes without the size of the object. */
static gboolean lacks_counts(const TnProfile *profile, const TnStrand *strand) {
  guint64 *const *totals = profile->tree->total + strand->layer;
  for (guint i = 0; i <= (profile->spec.compares ? TN_BASELINE_LAYERS : 0); i += TN_BASELINE_LAYERS)
    if (get_family(strand->measure) == OF_OBJECTS && strand->has_amount &&
        totals[i + COUNT][0] == 0 && totals[i + AMOUNT][0] > 0)
      return TRUE;
  return FALSE;
}

static void add_figure(TnFigures *self, const Spec *spec, guint strand_index, TnFiguresStyle style,
                       GArray *columns) {
  const TnStrand *strand = &self->profile->strands[strand_index];
  TnFigure figure;
  if (!find_layers(self->profile, spec, strand, &figure))
    return;
  Rank last_shown = strand_index == 0 ? MINOR : style == TN_FIGURES_TOP_DOWN ? IN_TREE : MAJOR;
  TnColumn column = make_column(spec, strand, last_shown);
  if (is_crowded_out(spec, self->profile, style))
    column.flags |= TN_COLUMN_DETAIL;
  if (style == TN_FIGURES_BOTTOM_UP && spec->family == OF_CALLS && spec->part == COUNT) {
    if (spec->scope != TN_SCOPE_EXCLUSIVE)
      return;
    figure.scope = TN_SCOPE_INCLUSIVE; /* the top row's calls that came this way */
  } else if (style == TN_FIGURES_BOTTOM_UP && spec->scope != TN_SCOPE_INCLUSIVE) {
    return;
  }
  gboolean is_main = figure.layer == tn_strand_get_weight_layer(&self->profile->strands[0]) &&
                     figure.less_layer == 0 && figure.scope == get_main_scope(style);
  if (is_main)
    column.flags |= TN_COLUMN_WEIGHT;
  if (spec->part == AMOUNT ? !strand->has_amount : lacks_counts(self->profile, strand))
    figure.layer = TN_MAX_LAYERS;
  if (self->profile->spec.compares)
    append_comparison(columns, column);
  else
    g_array_append_val(columns, column);
  self->items[self->n_items++] = figure;
  self->n_cells += self->profile->spec.compares ? 3 : 1;
  if (is_main)
    self->weight_cell = self->n_cells - 1;
}

void tn_figures_init(TnFigures *self, const TnProfile *profile, TnFiguresStyle style,
                     GArray *columns) {
  *self = (TnFigures){profile};
  for (guint strand = 0; strand < profile->n_strands; strand++) {
    for (const Spec *spec = specs; spec < specs + G_N_ELEMENTS(specs); spec++) {
      if (spec->family == get_family(profile->strands[strand].measure))
        add_figure(self, spec, strand, style, columns);
    }
  }
}

void tn_figures_clear(TnFigures *self) {
  for (guint i = 0; i < self->n_items; i++) {
    g_clear_pointer(&self->sums[i], g_free);
    g_clear_pointer(&self->old_sums[i], g_free);
  }
}

static gboolean is_known(TnFigure figure) {
  return figure.layer != TN_MAX_LAYERS;
}

static TnFigure get_older(TnFigure figure) {
  return (TnFigure){figure.layer + TN_BASELINE_LAYERS, figure.scope,
                    figure.less_layer != 0 ? figure.less_layer + TN_BASELINE_LAYERS : 0};
}

static guint64 get_weight(guint64 *const *layers, TnFigure figure, guint32 node) {
  guint64 whole = layers[figure.layer][node];
  return whole - (figure.less_layer != 0 ? MIN(layers[figure.less_layer][node], whole) : 0);
}

/* Whether what ends in `child` counts towards its parent's figure. */
static gboolean counts_for_parent(const TnProfile *profile, TnScope scope, guint32 child) {
  return scope == TN_SCOPE_CALLEES ||
         tn_profile_get_label(profile, profile->tree->nodes[child].key)->is_leaf;
}

static guint64 measure_node(const TnProfile *profile, TnFigure figure, guint32 node) {
  const TnPathTree *tree = profile->tree;
  if (figure.scope == TN_SCOPE_INCLUSIVE)
    return get_weight(tree->total, figure, node);
  guint64 sum = figure.scope == TN_SCOPE_EXCLUSIVE ? get_weight(tree->own, figure, node) : 0;
  TN_FOR_EACH_CHILD(tree, node, child) {
    if (counts_for_parent(profile, figure.scope, child))
      sum += get_weight(tree->own, figure, child);
  }
  return sum;
}

static void set_cells(const TnFigures *self, guint figure, gint64 value, gint64 old_value,
                      TnCell *cells) {
  if (!self->profile->spec.compares) {
    cells[figure].integer = value;
    return;
  }
  cells += (gsize)3 * figure;
  cells[0].integer = old_value;
  cells[1].integer = value;
  cells[2].integer = value != TN_UNKNOWN ? value - old_value : TN_UNKNOWN;
}

void tn_figures_fill_node(const TnFigures *self, guint32 node, TnCell *cells) {
  gboolean compares = self->profile->spec.compares;
  for (guint i = 0; i < self->n_items; i++) {
    TnFigure figure = self->items[i];
    if (is_known(figure))
      set_cells(self, i, measure_node(self->profile, figure, node),
                compares ? measure_node(self->profile, get_older(figure), node) : 0, cells);
    else
      set_cells(self, i, TN_UNKNOWN, TN_UNKNOWN, cells);
  }
}

void tn_figures_add_node(const TnFigures *self, guint32 node, TnCell *cells) {
  TnCell more[TN_MAX_FIGURE_CELLS] = {0};
  tn_figures_fill_node(self, node, more);
  for (guint i = 0; i < self->n_cells; i++)
    cells[i].integer =
        more[i].integer != TN_UNKNOWN ? cells[i].integer + more[i].integer : TN_UNKNOWN;
}

static guint64 *sum_totals(const TnPathTree *tree, TnFigure figure, const guint32 *groups,
                           guint32 n_groups) {
  guint64 *sums = tn_path_tree_sum_totals(tree, figure.layer, groups, n_groups);
  g_autofree guint64 *less =
      figure.less_layer != 0 ? tn_path_tree_sum_totals(tree, figure.less_layer, groups, n_groups)
                             : NULL;
  for (guint32 group = 0; less != NULL && group < n_groups; group++)
    sums[group] -= MIN(less[group], sums[group]);
  return sums;
}

static guint64 *sum_figure(const TnProfile *profile, TnFigure figure, const guint32 *groups,
                           guint32 n_groups) {
  const TnPathTree *tree = profile->tree;
  if (figure.scope == TN_SCOPE_INCLUSIVE)
    return sum_totals(tree, figure, groups, n_groups);
  guint64 *sums = g_new0(guint64, n_groups + 1);
  for (guint32 node = 1; node < tree->n_nodes; node++) {
    guint64 own = get_weight(tree->own, figure, node);
    if (own == 0)
      continue;
    guint32 parent_group = groups[tree->nodes[node].parent];
    if (figure.scope == TN_SCOPE_EXCLUSIVE && groups[node] != TN_NO_KEY)
      sums[groups[node]] += own;
    if (parent_group != TN_NO_KEY && counts_for_parent(profile, figure.scope, node))
      sums[parent_group] += own;
  }
  return sums;
}

void tn_figures_sum(TnFigures *self, const guint32 *groups, guint32 n_groups) {
  tn_figures_clear(self);
  for (guint i = 0; i < self->n_items; i++) {
    if (!is_known(self->items[i]))
      continue;
    self->sums[i] = sum_figure(self->profile, self->items[i], groups, n_groups);
    if (self->profile->spec.compares)
      self->old_sums[i] = sum_figure(self->profile, get_older(self->items[i]), groups, n_groups);
  }
}

void tn_figures_fill_group(const TnFigures *self, guint32 group, TnCell *cells) {
  for (guint i = 0; i < self->n_items; i++)
    set_cells(self, i, self->sums[i] != NULL ? (gint64)self->sums[i][group] : TN_UNKNOWN,
              self->old_sums[i] != NULL ? (gint64)self->old_sums[i][group] : TN_UNKNOWN, cells);
}

gint64 tn_figures_get_own_weight(const TnFigures *self, guint32 group) {
  guint layer = tn_strand_get_weight_layer(&self->profile->strands[0]);
  guint i = 0;
  while (self->items[i].layer != layer || self->items[i].less_layer != 0 ||
         self->items[i].scope != TN_SCOPE_EXCLUSIVE)
    i++;
  return self->sums[i][group] - (self->old_sums[i] != NULL ? self->old_sums[i][group] : 0);
}

static char *format_total(const TnTable *table, const TnColumn *column, guint64 total) {
  gint64 value = (gint64)MIN(total, G_MAXINT64);
  g_autofree char *text = column->kind == TN_CELL_BYTES  ? tn_format_bytes(value)
                          : column->kind == TN_CELL_TIME ? tn_format_time(value)
                                                         : tn_format_count(value);
  gboolean is_estimate = tn_table_is_estimated(table) && (column->flags & TN_COLUMN_ESTIMATE);
  return g_strconcat(is_estimate ? "~" : "", text, NULL);
}

void tn_figures_note_total_change(const TnFigures *self, TnTable *table) {
  guint layer = tn_strand_get_weight_layer(&self->profile->strands[0]);
  guint64 old = self->profile->tree->total[layer + TN_BASELINE_LAYERS][0];
  guint64 new = self->profile->tree->total[layer][0];
  const TnColumn *column = tn_table_get_column(table, 1 + self->weight_cell);
  g_autofree char *old_text = format_total(table, column, old);
  g_autofree char *new_text = format_total(table, column, new);
  if (old > 0)
    tn_table_add_note(table, _("The total went from %s to %s (%+.1f%%)."), old_text, new_text,
                      100 * ((double)new / (double)old - 1));
}
