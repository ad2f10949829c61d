/* The call tree, the flame graph and the difference between two trees. */
#include <glib/gi18n.h>

#include "analysis/counted-functions.h"
#include "analysis/stacks/call-tree.h"
#include "charts/stacks/flame-chart.h"
#include "reports/report.h"
#include "reports/stacks/my-code.h"
#include "reports/stacks/needs.h"

static const TnOption direction_option = {
    "direction", N_("Direction"),
    (const TnChoice[]){{"top-down", N_("Top Down")}, {"bottom-up", N_("Bottom Up")}, {NULL}}};
static const TnOption threads_option = {
    "threads", N_("Threads"),
    (const TnChoice[]){{"together", N_("All Threads")}, {"apart", N_("By Thread")}, {NULL}}};
static const TnOption leaves_option = {"leaves", N_("Leaves"),
                                       (const TnChoice[]){{"auto", N_("Usual Leaves")},
                                                          {"types", N_("With Types")},
                                                          {"functions", N_("Only Functions")},
                                                          {NULL}}};
static const TnOption recursion_option = {
    "recursion", N_("Recursion"),
    (const TnChoice[]){{"keep", N_("Keep Recursion")}, {"fold", N_("Fold Recursion")}, {NULL}}};
static const TnOption rows_option = {
    "rows", N_("Rows"),
    (const TnChoice[]){{"heaviest", N_("Heaviest Rows")}, {"all", N_("All Rows")}, {NULL}}};

/* Types take no time, so beside it they are shown only on request. */
static gboolean shows_types(const TnQuery *query) {
  guint choice = tn_option_get_choice(&leaves_option, query->selection);
  return choice == 1 ||
         (choice == 0 &&
          !tn_measure_is_filtered(tn_query_get_measure_time_first(query), query->recording));
}

static TnCallTreeSpec read_options(const TnQuery *query) {
  const TnSelection *selection = query->selection;
  return (TnCallTreeSpec){
      .bottom_up = tn_option_get_choice(&direction_option, selection) == 1,
      .by_thread = tn_option_get_choice(&threads_option, selection) == 1,
      .types = shows_types(query),
      .folds_recursion = tn_option_get_choice(&recursion_option, selection) == 1,
      .companions = TRUE,
      .my_code = tn_query_wants_my_code(query),
      .max_rows = tn_option_get_choice(&rows_option, selection) == 1 ? TN_CALL_TREE_MAX_ROWS
                                                                     : TN_CALL_TREE_USUAL_ROWS,
  };
}

static TnTable *new_tree_table(const TnQuery *query, GError **error) {
  TnCallTreeSpec spec = read_options(query);
  return tn_call_tree_new_table(query, &spec, error);
}

static TnTable *new_flame_table(const TnQuery *query, GError **error) {
  TnCallTreeSpec spec = read_options(query);
  spec.companions = FALSE;
  return tn_call_tree_new_table(query, &spec, error);
}

static TnTable *new_difference_table(const TnQuery *query, GError **error) {
  TnCallTreeSpec spec = read_options(query);
  spec.compares = TRUE;
  spec.by_thread = FALSE;
  return tn_call_tree_new_table(query, &spec, error);
}

/* Callers are always above their callees. */
static TnChart *new_flame_chart(const TnQuery *query, TnTable *table, GError **error) {
  return read_options(query).bottom_up ? tn_flame_chart_new_rising(query, table, error)
                                       : tn_flame_chart_new(query, table, error);
}

static const TnOption *const tree_options[] = {&direction_option,
                                               &tn_my_code_option,
                                               &threads_option,
                                               &leaves_option,
                                               &recursion_option,
                                               &rows_option,
                                               NULL};

const TnReport tn_report_flame = {
    "flame",
    N_("Flame Graph"),
    N_("Which calls weigh most, all in one picture?"),
    TN_SECTION_STACKS,
    20,
    TN_REPORT_BY_CALLS | TN_REPORT_CHART_FIRST,
    TN_CONTENTS_WITH_STACKS,
    tree_options,
    .new_table = new_flame_table,
    .new_chart = new_flame_chart,
    .wants = TN_CONTENTS_TO_COMPARE,
};

const TnReport tn_report_call_tree = {
    "call-tree",
    N_("Call Tree"),
    N_("What did each call allocate and cost, with all that it called?"),
    TN_SECTION_STACKS,
    30,
    TN_REPORT_BY_CALLS,
    TN_CONTENTS_WITH_STACKS,
    tree_options,
    .new_table = new_tree_table,
    .wants = TN_CONTENTS_TO_COMPARE,
};

const TnReport tn_report_compare_tree = {
    "compare-tree",
    N_("Changed Stacks"),
    N_("Along which calls do two recordings differ?"),
    TN_SECTION_COMPARE,
    30,
    TN_REPORT_BY_CALLS | TN_REPORT_TAKES_BASELINE | TN_REPORT_NEEDS_BASELINE,
    TN_CONTENTS_TO_COMPARE,
    (const TnOption *const[]){&direction_option, &tn_my_code_option, &leaves_option,
                              &recursion_option, &rows_option, NULL},
    .new_table = new_difference_table,
    .new_chart = new_flame_chart,
};
