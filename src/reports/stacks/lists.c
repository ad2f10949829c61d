/* The lists of stacks, functions, modules, callers, lines of source and changes. */
#include <glib/gi18n.h>

#include "analysis/stacks/callers.h"
#include "analysis/stacks/comparison.h"
#include "analysis/stacks/function-list.h"
#include "analysis/stacks/source-listing.h"
#include "analysis/stacks/stack-list.h"
#include "charts/base/ranking-chart.h"
#include "charts/stacks/graph-chart.h"
#include "reports/report.h"
#include "reports/stacks/my-code.h"
#include "reports/stacks/needs.h"

static const TnOption unit_option = {
    "unit", N_("Unit"),
    (const TnChoice[]){{"module", N_("Modules")}, {"class", N_("Classes")}, {NULL}}};
static const TnOption scope_option = {"functions", N_("Functions"),
                                      (const TnChoice[]){{"selected", N_("Selected Function")},
                                                         {"all", N_("Every Function")},
                                                         {NULL}}};
static const TnOption names_option = {
    "names", N_("Names"),
    (const TnChoice[]){{"functions", N_("Functions")}, {"types", N_("Types")}, {NULL}}};
static const TnOption unchanged_option = {
    "unchanged", N_("Unchanged"),
    (const TnChoice[]){{"hide", N_("Only Changes")}, {"show", N_("Also Unchanged")}, {NULL}}};

static const TnOption extent_option = {
    "extent", N_("Extent"),
    (const TnChoice[]){{"functions", N_("Only Functions")}, {"file", N_("Whole File")}, {NULL}}};
static const TnOption folder_option = {"source-folder", N_("Source Folder")};

static TnTable *new_source_table(const TnQuery *query, GError **error) {
  return tn_source_listing_new_table(
      query, tn_option_get_choice(&extent_option, query->selection) == 1,
      tn_selection_get_option(query->selection, folder_option.key), error);
}

static TnTable *new_function_table(const TnQuery *query, GError **error) {
  return tn_function_list_new_table(query, TN_LABEL_FUNCTION, tn_query_wants_my_code(query), error);
}

static TnTable *new_module_table(const TnQuery *query, GError **error) {
  gboolean by_class = tn_option_get_choice(&unit_option, query->selection) == 1;
  return tn_function_list_new_table(query, by_class ? TN_LABEL_CLASS : TN_LABEL_MODULE, FALSE,
                                    error);
}

static gboolean lists_every_function(const TnQuery *query) {
  return tn_option_get_choice(&scope_option, query->selection) == 1;
}

static TnTable *new_callers_table(const TnQuery *query, GError **error) {
  return tn_callers_new_table(query, lists_every_function(query), FALSE, error);
}

static TnTable *new_changed_callers_table(const TnQuery *query, GError **error) {
  return tn_callers_new_table(query, lists_every_function(query), TRUE, error);
}

static TnChart *new_callers_chart(const TnQuery *query, TnTable *table, GError **error) {
  return tn_graph_chart_new(table, TN_GRAPH_OVERVIEW);
}

static TnTable *new_comparison_table(const TnQuery *query, GError **error) {
  TnCompareFlags flags = tn_option_get_choice(&names_option, query->selection) == 1
                             ? TN_COMPARE_TYPES
                             : TN_COMPARE_FUNCTIONS;
  if (tn_option_get_choice(&unchanged_option, query->selection) == 1)
    flags |= TN_COMPARE_UNCHANGED;
  if (tn_query_wants_my_code(query))
    flags |= TN_COMPARE_MY_CODE;
  return tn_comparison_new_table(query, flags, error);
}

const TnReport tn_report_functions = {
    "functions",
    N_("Functions"),
    N_("Which functions allocate, run or are called most?"),
    TN_SECTION_STACKS,
    40,
    TN_REPORT_BY_CALLS,
    TN_CONTENTS_WITH_STACKS,
    (const TnOption *const[]){&tn_my_code_option, NULL},
    .opens = "callers",
    .new_table = new_function_table,
    .new_chart = tn_ranking_chart_new,
    .wants = TN_CONTENTS_TO_COMPARE,
};

const TnReport tn_report_callers = {
    "callers",
    N_("Callers and Callees"),
    N_("Who calls this function, and what does it call?"),
    TN_SECTION_STACKS,
    50,
    TN_REPORT_BY_CALLS,
    TN_CONTENTS_WITH_STACKS,
    (const TnOption *const[]){&scope_option, NULL},
    .new_table = new_callers_table,
    .new_chart = new_callers_chart,
    .wants = TN_CONTENTS_TO_COMPARE,
};

const TnReport tn_report_source = {
    "source",
    N_("Source"),
    N_("What does the code of the busiest functions look like?"),
    TN_SECTION_STACKS,
    55,
    TN_REPORT_BY_CALLS,
    TN_CONTENTS_TO_COMPARE,
    (const TnOption *const[]){&extent_option, &folder_option, NULL},
    .new_table = new_source_table,
};

const TnReport tn_report_modules = {
    "modules",
    N_("Modules"),
    N_("Which modules or classes allocate or run most?"),
    TN_SECTION_STACKS,
    60,
    TN_REPORT_BY_CALLS,
    TN_CONTENTS_WITH_STACKS,
    (const TnOption *const[]){&unit_option, NULL},
    "functions",
    new_module_table,
    tn_ranking_chart_new,
    .wants = TN_CONTENTS_TO_COMPARE,
};

const TnReport tn_report_stacks = {
    "stacks",
    N_("Stacks"),
    N_("Exactly which stacks allocated each type?"),
    TN_SECTION_STACKS,
    70,
    TN_REPORT_BY_MEASURE,
    TN_CONTENTS_WITH_STACKS,
    .new_table = tn_stack_list_new_table,
    .wants = TN_CONTENTS_TO_COMPARE,
};

const TnReport tn_report_compare = {
    "compare",
    N_("Changed Functions"),
    N_("Which functions and types allocate or run more than in another recording?"),
    TN_SECTION_COMPARE,
    20,
    TN_REPORT_BY_CALLS | TN_REPORT_TAKES_BASELINE | TN_REPORT_NEEDS_BASELINE,
    TN_CONTENTS_TO_COMPARE,
    (const TnOption *const[]){&tn_my_code_option, &names_option, &unchanged_option, NULL},
    "compare-callers",
    new_comparison_table,
    tn_ranking_chart_new,
};

const TnReport tn_report_compare_callers = {
    "compare-callers",
    N_("Changed Callers"),
    N_("How did this function's callers and callees change?"),
    TN_SECTION_COMPARE,
    40,
    TN_REPORT_BY_CALLS | TN_REPORT_TAKES_BASELINE | TN_REPORT_NEEDS_BASELINE,
    TN_CONTENTS_TO_COMPARE,
    (const TnOption *const[]){&scope_option, NULL},
    .new_table = new_changed_callers_table,
};
