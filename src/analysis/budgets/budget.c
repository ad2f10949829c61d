#include "analysis/budgets/budget.h"

#include <glib/gi18n.h>

#include "analysis/facts.h"
#include "analysis/units.h"

static const struct {
  const char *title;
  TnCellKind unit;
} kinds[TN_N_BUDGET_KINDS] = {
    [TN_BUDGET_ALLOCATED] = {N_("Allocated bytes"), TN_CELL_BYTES},
    [TN_BUDGET_OBJECTS] = {N_("Allocated objects"), TN_CELL_COUNT},
    [TN_BUDGET_LIVE] = {N_("Live bytes"), TN_CELL_BYTES},
    [TN_BUDGET_GROWTH] = {N_("Growth between snapshots"), TN_CELL_BYTES},
    [TN_BUDGET_COLLECTIONS] = {N_("Collections"), TN_CELL_COUNT},
    [TN_BUDGET_PAUSE] = {N_("Longest pause"), TN_CELL_TIME},
    [TN_BUDGET_TOTAL_PAUSE] = {N_("Total pause"), TN_CELL_TIME},
};

static gboolean parse_scope(TnBudget *self, GError **error) {
  if (self->kind >= TN_BUDGET_COLLECTIONS) {
    self->scope_facet = TN_FACET_GENERATION;
    return g_strv_contains((const char *[]){"gen:0", "gen:1", "gen:2", NULL}, self->scope) ||
           tn_fail(error, TN_ERROR_USAGE, _("“%s” is not gen:0, gen:1 or gen:2"), self->scope);
  }
  self->scope_facet = g_str_has_prefix(self->scope, "type:") ? TN_FACET_TYPE : TN_FACET_FUNCTION;
  return self->scope_facet == TN_FACET_TYPE || g_str_has_prefix(self->scope, "method:") ||
         tn_fail(error, TN_ERROR_USAGE, _("“%s” is neither type:PATTERN nor method:PATTERN"),
                 self->scope);
}

static gboolean parse_amount(TnBudget *self, const char *text) {
  if (g_str_has_suffix(text, "%")) {
    char *end = NULL;
    self->percent = g_ascii_strtod(text, &end);
    return self->relative && g_ascii_isdigit(*text) && g_str_equal(end, "%") && self->percent < 1e9;
  }
  if (kinds[self->kind].unit == TN_CELL_BYTES)
    return tn_parse_bytes(text, &self->amount);
  if (kinds[self->kind].unit == TN_CELL_TIME)
    return tn_parse_time(text, &self->amount);
  return g_ascii_string_to_signed(text, 10, 0, G_MAXINT64, &self->amount, NULL);
}

gboolean tn_budget_parse(TnBudget *self, TnBudgetKind kind, const char *text, GError **error) {
  const char *equals = strrchr(text, '=');
  const char *limit = equals != NULL ? equals + 1 : text;
  *self = (TnBudget){kind, equals != NULL ? g_utf8_make_valid(text, equals - text) : NULL,
                     .relative = *limit == '+', .percent = -1};
  if (self->scope != NULL && !parse_scope(self, error))
    return FALSE;
  const char *example = kinds[kind].unit == TN_CELL_BYTES  ? "100MB"
                        : kinds[kind].unit == TN_CELL_TIME ? "50ms"
                                                           : "1000";
  return parse_amount(self, limit + self->relative) ||
         tn_fail(error, TN_ERROR_USAGE, _("“%s” is not a limit, such as %s, +%s or +10%%"), limit,
                 example, example);
}

void tn_budget_clear(TnBudget *self) {
  g_clear_pointer(&self->scope, g_free);
}

char *tn_budget_dup_title(const TnBudget *self) {
  return g_strjoin(", ", _(kinds[self->kind].title), self->scope, NULL);
}

TnSelection *tn_budget_dup_selection(const TnBudget *self, const TnQuery *query, GError **error) {
  g_autoptr(TnSelection) selection = tn_selection_copy(query->selection);
  if (self->scope == NULL)
    return g_steal_pointer(&selection);
  tn_selection_unset(selection, self->scope_facet);
  return tn_selection_parse(selection, self->scope_facet, strchr(self->scope, ':') + 1,
                            query->recording, error)
             ? g_steal_pointer(&selection)
             : NULL;
}

/* Those that Tenure caused for a snapshot are not the program's. */
static gboolean measure_collections(const TnBudget *self, const TnQuery *query, gint64 *out_figure,
                                    GError **error) {
  if (!tn_recording_require(query->recording, TN_CONTENTS_COLLECTIONS, error))
    return FALSE;
  const TnOutline *outline = tn_recording_get_outline(query->recording);
  const TnSelection *selection = query->selection;
  for (guint i = 0; i < outline->n_collections; i++) {
    const TnCollection *collection = &outline->collections[i];
    if (collection->for_snapshot || !tn_selection_has_time(selection, collection->start_ns) ||
        tn_selection_get(selection, TN_FACET_GENERATION, collection->generation) !=
            collection->generation)
      continue;
    if (self->kind == TN_BUDGET_COLLECTIONS)
      ++*out_figure;
    else if (collection->pause_ns == TN_UNKNOWN)
      return tn_fail(error, TN_ERROR_ABSENT, _("The recording does not say how long pauses took."));
    else if (self->kind == TN_BUDGET_PAUSE)
      *out_figure = MAX(*out_figure, collection->pause_ns);
    else
      *out_figure += collection->pause_ns;
  }
  return TRUE;
}

TnWeights *tn_budget_weigh_before(const TnQuery *query, GError **error) {
  const TnSnapshotInfo *snapshot = tn_query_get_snapshot(query, error);
  if (snapshot == NULL)
    return NULL;
  if (snapshot->number == 1) {
    tn_fail(error, TN_ERROR_ABSENT, _("Growth needs two snapshots, and the recording has one."));
    return NULL;
  }
  return tn_weights_new_of_snapshot(query, snapshot->number - 1, error);
}

TnWeights *tn_budget_weigh(const TnBudget *self, const TnQuery *query, GError **error) {
  return tn_weights_new(
      query, self->kind >= TN_BUDGET_LIVE ? TN_MEASURE_SNAPSHOT : TN_MEASURE_ALLOCATED, error);
}

static gboolean measure(const TnBudget *self, const TnQuery *query, TnTable *table,
                        gint64 *out_figure, GError **error) {
  *out_figure = 0;
  if (self->kind >= TN_BUDGET_COLLECTIONS)
    return measure_collections(self, query, out_figure, error);
  g_autoptr(TnWeights) weights = tn_budget_weigh(self, query, error);
  if (weights == NULL)
    return FALSE;
  if (self->kind < TN_BUDGET_LIVE &&
      !(tn_recording_get_outline(query->recording)->contents & TN_CONTENTS_ALLOCATIONS))
    tn_table_set_estimated(table);
  *out_figure =
      (gint64)(self->kind == TN_BUDGET_OBJECTS ? weights->total.count : weights->total.amount);
  if (self->kind != TN_BUDGET_GROWTH)
    return TRUE;
  g_autoptr(TnWeights) before = tn_budget_weigh_before(query, error);
  *out_figure -= before != NULL ? (gint64)before->total.amount : 0;
  return before != NULL;
}

static gint64 get_limit(const TnBudget *self, gint64 baseline) {
  if (!self->relative)
    return self->amount;
  double allowance =
      self->percent >= 0 ? ABS((double)baseline) * self->percent / 100 : (double)self->amount;
  return MIN(baseline, G_MAXINT64 / 2) + (gint64)MIN(allowance, 4e18);
}

static char *format_figure(TnCellKind unit, gint64 figure, gboolean estimated) {
  if (figure == TN_UNKNOWN)
    return NULL;
  g_autofree char *text = unit == TN_CELL_BYTES  ? tn_format_bytes(figure)
                          : unit == TN_CELL_TIME ? tn_format_time(figure)
                                                 : tn_format_count(figure);
  return g_strconcat(estimated ? "~" : "", text, NULL);
}

static void add_row(TnTable *table, const TnBudget *budget, gint64 actual, gint64 baseline,
                    const char *doubt) {
  TnCellKind unit = kinds[budget->kind].unit;
  gint64 limit = get_limit(budget, baseline);
  gboolean estimated = tn_table_is_estimated(table) && budget->kind < TN_BUDGET_LIVE;
  g_autofree char *title = tn_budget_dup_title(budget);
  g_autofree char *actual_text = format_figure(unit, actual, estimated);
  g_autofree char *limit_text = format_figure(unit, limit, FALSE);
  g_autofree char *baseline_text = format_figure(unit, baseline, estimated);
  g_autofree char *excess = format_figure(unit, (gint64)((guint64)actual - limit), estimated);
  g_autofree char *verdict = actual > limit
                                 ? g_strdup_printf(_("OVER by %s"), excess)
                                 : g_strdup(doubt != NULL ? _("cannot tell") : _("within"));
  const char *unit_name = unit == TN_CELL_BYTES ? "bytes" : unit == TN_CELL_TIME ? "ns" : "count";
  tn_table_add_row(table, (TnCell[]){{.text = title},
                                     {.text = actual_text},
                                     {.text = limit_text},
                                     {.text = baseline_text},
                                     {.text = verdict},
                                     {.text = unit_name},
                                     {.integer = actual},
                                     {.integer = limit},
                                     {.integer = baseline},
                                     {.integer = doubt != NULL ? TN_UNKNOWN : actual > limit},
                                     {.text = doubt}});
}

/* `sides` has the query, and then the baseline's or NULL. */
static gboolean judge(TnTable *table, const TnBudget *budget, const TnQuery *const sides[2],
                      GError **error) {
  gint64 figures[] = {TN_UNKNOWN, TN_UNKNOWN};
  g_autofree char *baseline_gaps = NULL;
  g_autofree char *doubt = NULL;
  for (int side = sides[1] != NULL; side >= 0; side--) {
    g_autoptr(TnSelection) selection = tn_budget_dup_selection(budget, sides[side], error);
    TnQuery narrowed = {sides[side]->recording, NULL, selection, sides[0]->cancellable};
    if (selection == NULL || !measure(budget, &narrowed, table, &figures[side], error))
      return FALSE;
    if (side == 1) {
      baseline_gaps = tn_budget_explain_gaps(budget, &narrowed);
      continue;
    }
    gint64 limit = get_limit(budget, figures[1]);
    if (figures[0] > limit)
      break;
    /* Absence is what a limit of 0 asks for; and a name that the baseline has is no misspelling. */
    gboolean type_may_be_absent = limit == 0 || figures[1] > 0;
    if (!tn_budget_find_doubt(budget, &narrowed, (guint64)limit - figures[0], type_may_be_absent,
                              &doubt, error))
      return FALSE;
    if (doubt == NULL && baseline_gaps != NULL)
      doubt = g_strdup_printf("%s: %s", _("Baseline"), baseline_gaps);
  }
  add_row(table, budget, figures[0], figures[1], doubt);
  g_autofree char *title = tn_budget_dup_title(budget);
  if (doubt != NULL)
    tn_table_add_note(table, "%s: %s", title, doubt);
  return TRUE;
}

TnTable *tn_budgets_new_table(const TnQuery *query, const TnQuery *baseline_query,
                              const TnBudget *budgets, guint n_budgets, GError **error) {
  const TnColumn columns[] = {
      {"budget", N_("Budget"), TN_CELL_TEXT},
      {"actual_text", N_("Actual"), TN_CELL_TEXT, TN_COLUMN_DERIVED},
      {"limit_text", N_("Limit"), TN_CELL_TEXT, TN_COLUMN_DERIVED},
      {"baseline_text", N_("Baseline"), TN_CELL_TEXT,
       baseline_query != NULL ? TN_COLUMN_DERIVED : TN_COLUMN_HIDDEN},
      {"verdict", N_("Result"), TN_CELL_TEXT, TN_COLUMN_DERIVED},
      {"unit", NULL, TN_CELL_TEXT, TN_COLUMN_DETAIL},
      {"actual", NULL, TN_CELL_COUNT, TN_COLUMN_DETAIL},
      {"limit", NULL, TN_CELL_COUNT, TN_COLUMN_DETAIL},
      {"baseline", NULL, TN_CELL_COUNT, TN_COLUMN_DETAIL},
      {"over", NULL, TN_CELL_BOOLEAN, TN_COLUMN_DETAIL},
      {"doubt", N_("Why"), TN_CELL_TEXT, TN_COLUMN_DETAIL},
  };
  g_autoptr(TnTable) table = tn_table_new(query->recording, columns, G_N_ELEMENTS(columns));
  for (const TnBudget *budget = budgets; budget < budgets + n_budgets; budget++)
    if (!judge(table, budget, (const TnQuery *[]){query, baseline_query}, error))
      return NULL;
  return g_steal_pointer(&table);
}
