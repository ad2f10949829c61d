/* Call sites are matched by name: a type, the method that allocated it, and the nearest caller
 * outside the framework. Whole stacks would differ between runs with what the JIT inlined. */
#include <glib/gi18n.h>

#include "analysis/budgets/budget.h"
#include "analysis/stacks/label.h"

typedef struct {
  const char *type, *method, *caller;
  TnWeight weights[2]; /* now and before */
} CallSite;

static guint hash_site(gconstpointer data) {
  const CallSite *site = data;
  return (g_str_hash(site->type) * 31 + g_str_hash(site->method)) * 31 + g_str_hash(site->caller);
}

static gboolean are_sites_equal(gconstpointer left, gconstpointer right) {
  const CallSite *a = left, *b = right;
  return g_str_equal(a->type, b->type) && g_str_equal(a->method, b->method) &&
         g_str_equal(a->caller, b->caller);
}

static void add_sites(GHashTable *sites, const TnWeights *weights, guint side) {
  const TnNames *names = weights->names;
  g_autofree gboolean *is_own = g_new(gboolean, names->n_functions);
  for (TnFunctionId id = 0; id < names->n_functions; id++)
    is_own[id] = !tn_is_framework(names->functions[id].name, names->functions[id].module);
  g_autofree TnFunctionId *own_function = g_new0(TnFunctionId, names->n_frames);
  for (TnStackId id = 1; id < names->n_frames; id++) {
    TnFrame frame = names->frames[id];
    own_function[id] = is_own[frame.function] ? frame.function : own_function[frame.parent];
  }
  for (TnSiteId id = 0; id < names->n_sites; id++) {
    if (weights->by_site[id].amount == 0)
      continue;
    TnFrame frame = names->frames[names->sites[id].stack];
    TnFunctionId caller = own_function[frame.parent];
    CallSite key = {names->types[names->sites[id].type].name, names->functions[frame.function].name,
                    caller != 0 ? names->functions[caller].name : ""};
    CallSite *site = g_hash_table_lookup(sites, &key);
    if (site == NULL)
      g_hash_table_add(sites, site = g_memdup2(&key, sizeof key));
    tn_weight_add(&site->weights[side], &weights->by_site[id]);
  }
}

static TnTable *list_sites(const TnBudget *budget, GHashTable *sites, gboolean compares) {
  enum { BYTES, OBJECTS, TYPE };
  TnColumnFlags flags = TN_COLUMN_ESTIMATE | (compares ? TN_COLUMN_SIGNED : 0);
  const TnColumn columns[] = {
      {compares ? "bytes_delta" : "bytes", N_("Bytes"), TN_CELL_BYTES, flags},
      {compares ? "objects_delta" : "objects", N_("Objects"), TN_CELL_COUNT, flags},
      {"type", N_("Type"), TN_CELL_TEXT},
      {"method", N_("Allocated In"), TN_CELL_TEXT},
      {"caller", N_("Called From"), TN_CELL_TEXT},
  };
  guint order = budget->kind == TN_BUDGET_OBJECTS ? OBJECTS : BYTES;
  TnTable *table = tn_table_new(NULL, columns, G_N_ELEMENTS(columns));
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, sites);
  for (gpointer key; g_hash_table_iter_next(&iterator, &key, NULL);) {
    const CallSite *site = key;
    TnCell cells[] = {{.integer = (gint64)(site->weights[0].amount - site->weights[1].amount)},
                      {.integer = (gint64)(site->weights[0].count - site->weights[1].count)},
                      {.text = site->type},
                      {.text = site->method},
                      {.text = *site->caller != '\0' ? site->caller : NULL}};
    if (cells[order].integer > 0)
      tn_table_add_row(table, cells);
    if (site->weights[0].samples > 0)
      tn_table_set_estimated(table);
  }
  tn_table_sort(table, TYPE, FALSE);
  tn_table_sort(table, order, TRUE);
  return table;
}

static TnWeights *weigh_side(const TnBudget *budget, const TnQuery *query, gboolean before,
                             GError **error) {
  g_autoptr(TnSelection) selection = tn_budget_dup_selection(budget, query, error);
  TnQuery narrowed = {query->recording, NULL, selection, query->cancellable};
  if (selection == NULL)
    return NULL;
  return before ? tn_budget_weigh_before(&narrowed, error)
                : tn_budget_weigh(budget, &narrowed, error);
}

TnTable *tn_budget_new_culprits_table(const TnBudget *self, const TnQuery *query,
                                      const TnQuery *baseline_query, GError **error) {
  gboolean is_growth = self->kind == TN_BUDGET_GROWTH;
  const TnQuery *sides[] = {query, is_growth ? query : baseline_query};
  g_autoptr(GHashTable) sites = g_hash_table_new_full(hash_site, are_sites_equal, g_free, NULL);
  for (guint side = 0; side < G_N_ELEMENTS(sides) && sides[side] != NULL; side++) {
    g_autoptr(TnWeights) weights = weigh_side(self, sides[side], is_growth && side == 1, error);
    if (weights == NULL)
      return NULL;
    add_sites(sites, weights, side);
  }
  return list_sites(self, sites, sides[1] != NULL);
}
