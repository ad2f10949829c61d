#include <glib/gi18n.h>

#include "analysis/budgets/budget.h"
#include "cli/query-options.h"

#define CULPRITS_SHOWN 10

extern const TnCommand tn_command_check;

static const struct {
  const char *name, *description;
} budget_options[TN_N_BUDGET_KINDS] = {
    [TN_BUDGET_ALLOCATED] = {"max-allocated", N_("Bytes allocated")},
    [TN_BUDGET_OBJECTS] = {"max-objects", N_("Objects allocated")},
    [TN_BUDGET_LIVE] = {"max-live", N_("Bytes in the last snapshot")},
    [TN_BUDGET_GROWTH] = {"max-growth", N_("Growth between the last two snapshots")},
    [TN_BUDGET_COLLECTIONS] = {"max-collections", N_("Number of collections")},
    [TN_BUDGET_PAUSE] = {"max-pause", N_("Longest pause")},
    [TN_BUDGET_TOTAL_PAUSE] = {"max-total-pause", N_("Sum of the pauses")},
};

typedef struct {
  GStrv limits[TN_N_BUDGET_KINDS];
  char *baseline_path;
  char *format_name;
  TnFormat format;
  GArray *budgets;
  const TnQuery *query;
  const TnQuery *baseline; /* may be NULL */
} Check;

static void clear_check(Check *self) {
  for (TnBudgetKind kind = 0; kind < TN_N_BUDGET_KINDS; kind++)
    g_strfreev(self->limits[kind]);
  g_free(self->baseline_path);
  g_free(self->format_name);
  g_array_unref(self->budgets);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Check, clear_check)

static gboolean parse_budgets(Check *self, GError **error) {
  for (TnBudgetKind kind = 0; kind < TN_N_BUDGET_KINDS; kind++) {
    for (char **limit = self->limits[kind]; limit != NULL && *limit != NULL; limit++) {
      g_array_set_size(self->budgets, self->budgets->len + 1);
      TnBudget *budget = &g_array_index(self->budgets, TnBudget, self->budgets->len - 1);
      if (!tn_budget_parse(budget, kind, *limit, error)) {
        g_prefix_error(error, "--%s: ", budget_options[kind].name);
        return FALSE;
      }
      if (budget->relative && self->baseline_path == NULL)
        return tn_fail(error, TN_ERROR_USAGE, _("the limit %s needs a --baseline"), *limit);
    }
  }
  return self->budgets->len > 0 ||
         tn_fail(error, TN_ERROR_USAGE,
                 _("give a budget, such as --max-allocated 100MB; --help lists them"));
}

/* Collections and pauses follow from what was allocated. */
static gboolean print_culprits(const Check *self, TnBudget budget, GError **error) {
  g_autofree char *title = tn_budget_dup_title(&budget);
  g_autofree char *line = tn_dup_one_line(title);
  if (budget.kind >= TN_BUDGET_COLLECTIONS) {
    if (!tn_recording_require(self->query->recording,
                              tn_measure_get_info(TN_MEASURE_ALLOCATED)->needs, NULL))
      return TRUE;
    budget = (TnBudget){TN_BUDGET_ALLOCATED};
  }
  g_autoptr(TnTable) table =
      tn_budget_new_culprits_table(&budget, self->query, self->baseline, error);
  if (table == NULL)
    return FALSE;
  gboolean compares = self->baseline != NULL || budget.kind == TN_BUDGET_GROWTH;
  const char *heading = compares ? _("call sites that grew") : _("largest call sites");
  gboolean is_markdown = self->format == TN_FORMAT_MARKDOWN;
  FILE *out = is_markdown || self->format == TN_FORMAT_TABLE ? stdout : stderr;
  g_autofree char *subject = is_markdown ? tn_escape_markdown(line) : g_strdup(line);
  fprintf(out, is_markdown ? "\n### %s: %s\n\n" : "\n%s: %s\n", subject, heading);
  tn_table_write(table, is_markdown ? TN_FORMAT_MARKDOWN : TN_FORMAT_TABLE, CULPRITS_SHOWN, out);
  return TRUE;
}

static int judge(const Check *self, GError **error) {
  const TnBudget *budgets = (const TnBudget *)self->budgets->data;
  g_autoptr(TnTable) table =
      tn_budgets_new_table(self->query, self->baseline, budgets, self->budgets->len, error);
  if (table == NULL)
    return TN_EXIT_FAILED;
  tn_print_table(table, self->format, 0);
  int status = TN_EXIT_DONE;
  gboolean is_in_doubt = FALSE;
  for (guint i = 0; i < self->budgets->len; i++) {
    gint64 over = tn_table_get_row(table, i)[tn_table_find_column(table, "over")].integer;
    is_in_doubt |= over == TN_UNKNOWN;
    if (over != TRUE)
      continue;
    if (!print_culprits(self, budgets[i], error))
      return TN_EXIT_FAILED;
    status = TN_EXIT_OVER_BUDGET;
  }
  if (status == TN_EXIT_OVER_BUDGET || !is_in_doubt)
    return status;
  tn_fail(error, TN_ERROR_FAILED, _("the check cannot pass, since a figure may be too low"));
  return TN_EXIT_FAILED;
}

static int run_check(int argc, char **argv, GError **error) {
  g_auto(Check) self = {.budgets = g_array_new(FALSE, TRUE, sizeof(TnBudget))};
  g_array_set_clear_func(self.budgets, (GDestroyNotify)tn_budget_clear);
  GOptionEntry entries[TN_N_BUDGET_KINDS + 3] = {
      {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &self.baseline_path,
       N_("What limits that begin with + are measured from"), "INPUT"},
      {"format", 0, 0, G_OPTION_ARG_STRING, &self.format_name, N_("table, markdown, csv or json"),
       "FORMAT"},
  };
  for (TnBudgetKind kind = 0; kind < TN_N_BUDGET_KINDS; kind++)
    entries[2 + kind] = (GOptionEntry){budget_options[kind].name,
                                       0,
                                       0,
                                       G_OPTION_ARG_FILENAME_ARRAY,
                                       &self.limits[kind],
                                       budget_options[kind].description,
                                       "[SCOPE=]LIMIT"};
  g_autoptr(TnQueryOptions) options =
      tn_query_options_parse(&tn_command_check, entries, argv, 1, 1, error);
  if (options == NULL || !tn_parse_format(self.format_name, &self.format, error) ||
      !parse_budgets(&self, error))
    return TN_EXIT_USAGE;
  char *path = tn_query_options_get_operands(options)[0];
  char *inputs[] = {self.baseline_path, path, NULL};
  self.query = tn_query_options_open(options, inputs + (self.baseline_path == NULL), error);
  if (self.query == NULL)
    return TN_EXIT_FAILED;
  g_autoptr(TnSelection) selection =
      self.baseline_path != NULL ? tn_query_options_select(options, self.query->baseline, error)
                                 : NULL;
  TnQuery baseline = {self.query->baseline, NULL, selection, self.query->cancellable};
  self.baseline = selection != NULL ? &baseline : NULL;
  return *error == NULL ? judge(&self, error) : TN_EXIT_FAILED;
}

const TnCommand tn_command_check = {"check", "INPUT [--baseline INPUT] BUDGET...",
                                    N_("Exit with status 3 if the program is over a memory budget"),
                                    NULL, run_check};
