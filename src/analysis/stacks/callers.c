#include "analysis/stacks/callers.h"

#include <glib/gi18n.h>

#include "analysis/counted-functions.h"
#include "analysis/stacks/figures.h"
#include "analysis/stacks/stack-graph.h"
#include "base/order.h"

typedef enum { FUNCTION, CALLER, CALLEE } Role;

typedef struct {
  guint rank; /* of the group */
  Role role;
  gint64 weight;
  guint32 subject, key;
  guint32 group; /* among the sums */
} Entry;

typedef struct {
  TnProfile *profile;
  TnFigures of_keys, of_steps;
  GArray *entries;
  guint *ranks; /* by key: from 1 for a function that gets a group */
} Listing;

/* In a comparison, a loss weighs as much as a gain. */
static gint64 get_magnitude(gint64 weight) {
  return ABS(MAX(weight, -G_MAXINT64));
}

static gint64 weigh(const TnFigures *figures, guint32 group) {
  TnCell cells[TN_MAX_FIGURE_CELLS];
  tn_figures_fill_group(figures, group, cells);
  return get_magnitude(cells[figures->weight_cell].integer);
}

static int compare_entries(gconstpointer a, gconstpointer b) {
  const Entry *one = a;
  const Entry *other = b;
  if (one->rank != other->rank)
    return TN_COMPARE(one->rank, other->rank);
  if (one->role != other->role)
    return TN_COMPARE(one->role, other->role);
  return TN_COMPARE(other->weight, one->weight);
}

static guint32 find_busiest(const TnFigures *figures) {
  guint32 busiest = TN_NO_KEY;
  for (guint32 key = 0; key < figures->profile->labels->len; key++) {
    if (tn_profile_get_label(figures->profile, key)->kind == TN_LABEL_FUNCTION &&
        (busiest == TN_NO_KEY || get_magnitude(tn_figures_get_own_weight(figures, key)) >
                                     get_magnitude(tn_figures_get_own_weight(figures, busiest))))
      busiest = key;
  }
  return busiest;
}

/* Returns whether it had to choose for the user. */
static gboolean list_subjects(Listing *self, gboolean all) {
  const TnProfile *profile = self->profile;
  guint n_keys = profile->labels->len;
  g_autofree guint32 *keys = tn_path_tree_dup_keys(profile->tree);
  tn_figures_sum(&self->of_keys, keys, n_keys);
  gboolean any_selected = FALSE;
  for (guint32 key = 0; key < n_keys; key++)
    any_selected |= tn_profile_is_selected(profile, key);
  guint32 busiest = all || any_selected ? TN_NO_KEY : find_busiest(&self->of_keys);
  for (guint32 key = 0; key < n_keys; key++) {
    Entry entry = {0, FUNCTION, weigh(&self->of_keys, key), key, key, key};
    if (all ? tn_profile_get_label(profile, key)->kind == TN_LABEL_FUNCTION
            : tn_profile_is_selected(profile, key) || key == busiest)
      g_array_append_val(self->entries, entry);
  }
  g_array_sort(self->entries, compare_entries);
  for (guint i = 0; i < self->entries->len; i++) {
    Entry *entry = &g_array_index(self->entries, Entry, i);
    self->ranks[entry->key] = entry->rank = i + 1;
  }
  return busiest != TN_NO_KEY;
}

static void list_neighbors(Listing *self) {
  g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(TnKeyPair));
  g_autofree guint32 *steps = tn_path_tree_list_steps(self->profile->tree, NULL, pairs);
  tn_figures_sum(&self->of_steps, steps, pairs->len);
  for (guint32 step = 0; step < pairs->len; step++) {
    TnKeyPair pair = g_array_index(pairs, TnKeyPair, step);
    gint64 weight = weigh(&self->of_steps, step);
    Entry both[] = {{self->ranks[pair.to], CALLER, weight, pair.to, pair.from, step},
                    {self->ranks[pair.from], CALLEE, weight, pair.from, pair.to, step}};
    for (gsize i = 0; i < G_N_ELEMENTS(both); i++) {
      if (both[i].rank != 0)
        g_array_append_val(self->entries, both[i]);
    }
  }
  g_array_sort(self->entries, compare_entries);
}

enum { SUBJECT, MODULE, LINKS };

static void write_rows(const Listing *self, TnTable *table) {
  static const char *const roles[] = {N_("function"), N_("caller"), N_("callee")};
  for (guint i = 0; i < self->entries->len; i++) {
    Entry entry = g_array_index(self->entries, Entry, i);
    const TnLabel *label = tn_profile_get_label(self->profile, entry.key);
    TnCell cells[2 + TN_MAX_FIGURE_CELLS + LINKS + TN_N_LINK_COLUMNS];
    TnCell *after = cells + 2 + self->of_keys.n_cells;
    cells[0].text = label->is_leaf ? tn_label_kind_get_name(label->kind) : roles[entry.role];
    cells[1].text = label->name;
    tn_figures_fill_group(entry.role == FUNCTION ? &self->of_keys : &self->of_steps, entry.group,
                          cells + 2);
    after[SUBJECT].text = tn_profile_get_label(self->profile, entry.subject)->name;
    after[MODULE].text = label->module;
    tn_label_fill_link_cells(label, after + LINKS);
    tn_table_add_row(table, cells);
  }
}

/* The first group. A function that both calls and is called by its subject stands on both sides. */
static void attach_graph(const Listing *self, TnTable *table) {
  const TnProfile *profile = self->profile;
  TnGraphStyle style =
      tn_stack_graph_choose_style(profile->spec.measure, profile->strands[0].has_amount);
  style.count_key = NULL;
  g_autoptr(TnGraph) graph = tn_graph_new(&style);
  graph->only_around_focus = TRUE;
  graph->estimated = tn_table_is_estimated(table);
  for (guint i = 0; i < self->entries->len && g_array_index(self->entries, Entry, i).rank == 1;
       i++) {
    Entry entry = g_array_index(self->entries, Entry, i);
    guint index = tn_graph_add_node(graph, tn_profile_get_label(profile, entry.key));
    TnGraphNode *node = tn_graph_get_node(graph, index);
    node->weight = entry.weight;
    node->focused = entry.role == FUNCTION;
    if (entry.role != CALLER)
      node->own_weight =
          tn_figures_get_own_weight(node->focused ? &self->of_keys : &self->of_steps, entry.group);
    if (entry.role != FUNCTION)
      tn_graph_add_edge(graph, entry.role == CALLER ? index : 0, entry.role == CALLER ? 0 : index,
                        entry.weight, 0);
  }
  tn_graph_finish(graph);
  if (graph->nodes->len > 0)
    graph->headline = g_strdup(tn_graph_get_node(graph, 0)->label.name);
  tn_graph_attach(graph, table);
}

TnTable *tn_callers_new_table(const TnQuery *query, gboolean all, gboolean compares,
                              GError **error) {
  TnProfileSpec spec = {tn_query_get_measure_time_first(query), TN_LABEL_FUNCTION, TN_LEAVES_SITES,
                        .companions = TRUE, .compares = compares};
  if (tn_measure_is_filtered(spec.measure, query->recording))
    spec.leaves = TN_LEAVES_NONE;
  g_autoptr(TnProfile) profile = tn_profile_new(query, &spec, error);
  if (profile == NULL)
    return NULL;
  const TnColumn first[] = {{"role", N_("Role"), TN_CELL_TEXT, TN_COLUMN_KEYWORD},
                            {"name", N_("Name"), TN_CELL_TEXT}};
  const TnColumn others[] = {
      [SUBJECT] = {"function", N_("Of Function"), TN_CELL_TEXT, TN_COLUMN_DETAIL},
      [MODULE] = {"module", N_("Module"), TN_CELL_TEXT, TN_COLUMN_DETAIL},
  };
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
  g_autofree guint *ranks = g_new0(guint, profile->labels->len);
  Listing listing = {profile, .entries = entries, .ranks = ranks};
  g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(TnColumn));
  g_array_append_vals(columns, first, G_N_ELEMENTS(first));
  tn_figures_init(&listing.of_keys, profile, TN_FIGURES_BY_INCLUSIVE, columns);
  listing.of_steps = listing.of_keys;
  g_array_append_vals(columns, others, G_N_ELEMENTS(others));
  g_array_append_vals(columns, tn_link_columns, TN_N_LINK_COLUMNS);
  TnTable *table = tn_profile_new_table(profile, columns);
  if (list_subjects(&listing, all))
    tn_table_add_note(table, "%s",
                      compares ? _("No function is selected, so this is the one that changed most.")
                               : _("No function is selected, so this is the busiest one."));
  list_neighbors(&listing);
  write_rows(&listing, table);
  if (!compares)
    attach_graph(&listing, table);
  tn_figures_clear(&listing.of_keys);
  tn_figures_clear(&listing.of_steps);
  return table;
}
