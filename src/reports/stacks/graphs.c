/* The graphs of stacks. */
#include <glib/gi18n.h>

#include "analysis/stacks/stack-graph.h"
#include "reports/stacks/graph-view.h"

static const TnOption prune_option = {
    "prune", N_("Prune"),
    (const TnChoice[]){
        [TN_PRUNE_NOTHING] = {"none", N_("Whole Stacks")},
        [TN_PRUNE_TO_CALLERS] = {"callers", N_("Only Callers")},
        [TN_PRUNE_TO_CALLEES] = {"callees", N_("Only Callees")},
        [TN_PRUNE_TO_NEIGHBORS] = {"neighbors", N_("Only Neighbors")},
        {NULL},
    }};

static const TnOption weight_option = {
    "weigh-by", N_("Weight"),
    (const TnChoice[]){{"calls", N_("By Calls")}, {"time", N_("By Time")}, {NULL}}};

enum { FUNCTIONS, CLASSES, MODULES, ASSEMBLIES, HANDLES, SURVIVING_HANDLES };

static const TnOption subject_option = {
    "of", N_("Subject"),
    (const TnChoice[]){
        [FUNCTIONS] = {"functions", N_("Compiled Functions")},
        [CLASSES] = {"classes", N_("Compiled Classes")},
        [MODULES] = {"modules", N_("Compiled Modules")},
        [ASSEMBLIES] = {"assemblies", N_("Loaded Assemblies")},
        [HANDLES] = {"handles", N_("Handles")},
        [SURVIVING_HANDLES] = {"surviving-handles", N_("Surviving Handles")},
        {NULL},
    }};

static const TnStackGraphSpec subjects[] = {
    [FUNCTIONS] = {TN_MEASURE_COMPILED},
    [CLASSES] = {TN_MEASURE_COMPILED, TN_LEAVES_CLASSES},
    [MODULES] = {TN_MEASURE_COMPILED, TN_LEAVES_MODULES},
    [ASSEMBLIES] = {TN_MEASURE_ASSEMBLIES, TN_LEAVES_SITES},
    [HANDLES] = {TN_MEASURE_HANDLES},
    [SURVIVING_HANDLES] = {TN_MEASURE_SURVIVING_HANDLES},
};

static const TnOption handles_option = {
    "handles", N_("Handles"),
    (const TnChoice[]){{"all", N_("All Handles")}, {"surviving", N_("Surviving Handles")}, {NULL}}};

static TnTable *new_table(const TnQuery *query, TnStackGraphSpec spec, GError **error) {
  spec.pruning = tn_option_get_choice(&prune_option, query->selection);
  g_autoptr(TnGraph) graph = tn_stack_graph_new(query, &spec, error);
  if (graph == NULL)
    return NULL;
  TnTable *table = tn_graph_view_new_table(query, graph);
  tn_table_set_measure(table, spec.measure, NULL);
  if (spec.pruning != TN_PRUNE_NOTHING && !tn_selection_has(query->selection, TN_FACET_FUNCTION) &&
      !tn_selection_has(query->selection, TN_FACET_TYPE))
    tn_table_add_note(table, _("Select a function or a type to prune around."));
  return table;
}

static TnTable *new_allocation_table(const TnQuery *query, GError **error) {
  TnMeasure measure = tn_query_get_measure(query);
  if (!tn_measure_get_info(measure)->of_objects)
    measure = TN_MEASURE_ALLOCATED;
  return new_table(query, (TnStackGraphSpec){measure, TN_LEAVES_SITES}, error);
}

static TnTable *new_call_table(const TnQuery *query, GError **error) {
  TnContents contents = tn_recording_get_outline(query->recording)->contents;
  gboolean sampled =
      (contents & TN_CONTENTS_CALLS) == 0 || tn_query_get_measure(query) == TN_MEASURE_CPU_SAMPLES;
  gboolean by_count = tn_option_get_choice(&weight_option, query->selection) == 0;
  if (!sampled && !by_count &&
      !tn_recording_require(query->recording, TN_CONTENTS_CALL_TIMES, error))
    return NULL;
  TnMeasure measure = sampled ? TN_MEASURE_CPU_SAMPLES : TN_MEASURE_CALLS;
  return new_table(query, (TnStackGraphSpec){measure, .by_count = by_count}, error);
}

static TnTable *new_runtime_table(const TnQuery *query, GError **error) {
  return new_table(query, subjects[tn_option_get_choice(&subject_option, query->selection)], error);
}

static TnTable *new_function_table(const TnQuery *query, GError **error) {
  return new_table(query, subjects[FUNCTIONS], error);
}

static TnTable *new_class_table(const TnQuery *query, GError **error) {
  return new_table(query, subjects[CLASSES], error);
}

static TnTable *new_module_table(const TnQuery *query, GError **error) {
  return new_table(query, subjects[MODULES], error);
}

static TnTable *new_assembly_table(const TnQuery *query, GError **error) {
  return new_table(query, subjects[ASSEMBLIES], error);
}

static TnTable *new_handle_table(const TnQuery *query, GError **error) {
  gboolean surviving = tn_option_get_choice(&handles_option, query->selection) == 1 ||
                       tn_query_get_measure(query) == TN_MEASURE_SURVIVING_HANDLES;
  return new_table(query, subjects[surviving ? SURVIVING_HANDLES : HANDLES], error);
}

#define GRAPH_OPTIONS(...)                                                                         \
  (const TnOption *const[]) {                                                                      \
    __VA_ARGS__ &tn_graph_detail_option, &prune_option, &tn_graph_list_option, NULL                \
  }

const TnReport tn_report_allocation_graph = {
    "allocation-graph",
    N_("Allocation Graph"),
    N_("Who allocated it, through which callers?"),
    TN_SECTION_STACKS,
    10,
    TN_REPORT_BY_OBJECTS | TN_REPORT_CHART_FIRST,
    TN_CONTENTS_ANY_ALLOCATIONS,
    GRAPH_OPTIONS(),
    .new_table = new_allocation_table,
    .new_chart = tn_graph_view_new_chart,
};

const TnReport tn_report_call_graph = {
    "call-graph",
    N_("Call Graph"),
    N_("Who calls whom, and where are most calls made?"),
    TN_SECTION_STACKS,
    80,
    TN_REPORT_CHART_FIRST,
    TN_CONTENTS_CALLS | TN_CONTENTS_CPU_SAMPLES,
    GRAPH_OPTIONS(&weight_option, ),
    .new_table = new_call_table,
    .new_chart = tn_graph_view_new_chart,
};

const TnReport tn_report_runtime_graph = {
    "runtime-graph",
    N_("Code and Handles"),
    N_("Who made the runtime compile code, load assemblies or create handles?"),
    TN_SECTION_STACKS,
    90,
    TN_REPORT_CHART_FIRST,
    TN_CONTENTS_COMPILATIONS | TN_CONTENTS_ASSEMBLIES | TN_CONTENTS_HANDLES,
    GRAPH_OPTIONS(&subject_option, ),
    .new_table = new_runtime_table,
    .new_chart = tn_graph_view_new_chart,
    .wants = TN_CONTENTS_COMPILATIONS,
};

/* Each subject of the last also has a name of its own. */
#define SUBJECT_REPORT(name, title, description, contents, table_function, ...)                    \
  {                                                                                                \
    name, title, description, TN_SECTION_UNLISTED, 100, TN_REPORT_CHART_FIRST, contents,           \
        GRAPH_OPTIONS(__VA_ARGS__), NULL, table_function, tn_graph_view_new_chart                  \
  }

const TnReport tn_report_function_graph =
    SUBJECT_REPORT("function-graph", N_("Function Graph"), N_("Who had functions compiled?"),
                   TN_CONTENTS_COMPILATIONS, new_function_table);
const TnReport tn_report_class_graph =
    SUBJECT_REPORT("class-graph", N_("Class Graph"), N_("Who had each class's code compiled?"),
                   TN_CONTENTS_COMPILATIONS, new_class_table);
const TnReport tn_report_module_graph =
    SUBJECT_REPORT("module-graph", N_("Module Graph"), N_("Who had each module's code compiled?"),
                   TN_CONTENTS_COMPILATIONS, new_module_table);
const TnReport tn_report_assembly_graph =
    SUBJECT_REPORT("assembly-graph", N_("Assembly Graph"), N_("Who loaded each assembly?"),
                   TN_CONTENTS_ASSEMBLIES, new_assembly_table);
const TnReport tn_report_handle_graph =
    SUBJECT_REPORT("handle-graph", N_("Handle Graph"), N_("Who created GC handles?"),
                   TN_CONTENTS_HANDLES, new_handle_table, &handles_option, );
