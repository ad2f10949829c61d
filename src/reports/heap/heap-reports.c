/* The views of a snapshot. */
#include <glib/gi18n.h>

#include "analysis/heap/duplicate-strings.h"
#include "analysis/heap/heap-diff.h"
#include "analysis/heap/heap-flow.h"
#include "analysis/heap/heap-memory.h"
#include "analysis/heap/heap-types.h"
#include "analysis/heap/inspections.h"
#include "analysis/heap/object-tables.h"
#include "analysis/heap/route-tables.h"
#include "charts/base/ranking-chart.h"
#include "charts/heap/treemap-chart.h"
#include "charts/stacks/flame-chart.h"
#include "reports/stacks/graph-view.h"

#define TREEMAP_ROWS 10000

static const TnOption limit_option = {"limit", N_("Rows"),
                                      (const TnChoice[]){{"1000", N_("Up to 1,000 Rows")},
                                                         {"100", N_("Up to 100 Rows")},
                                                         {"10000", N_("Up to 10,000 Rows")},
                                                         {"1000000", N_("Up to a Million Rows")},
                                                         {NULL}}};

static const TnOption *const limit_options[] = {&limit_option, NULL};

static guint get_limit(const TnQuery *query) {
  guint choice = tn_option_get_choice(&limit_option, query->selection);
  return g_ascii_strtoull(limit_option.choices[choice].value, NULL, 10);
}

const TnReport tn_report_inspections = {
    .name = "inspections",
    .title = N_("Inspections"),
    .description = N_("What looks like a leak or like waste, and why?"),
    .section = TN_SECTION_HEAP,
    .position = 10,
    .flags = TN_REPORT_BY_SNAPSHOT,
    .needs = TN_CONTENTS_SNAPSHOTS | TN_CONTENTS_ANY_ALLOCATIONS,
    .opens = "roots",
    .new_table = tn_inspection_table_new,
};

const TnReport tn_report_heap = {
    .name = "heap",
    .title = N_("Heap"),
    .description = N_("Which types are alive, and how much do they retain?"),
    .section = TN_SECTION_HEAP,
    .position = 20,
    .flags = TN_REPORT_BY_SNAPSHOT,
    .needs = TN_CONTENTS_SNAPSHOTS,
    .opens = "roots",
    .new_table = tn_heap_type_table_new,
    .new_chart = tn_ranking_chart_new,
};

static TnTable *new_root_table(const TnQuery *query, GError **error) {
  return tn_root_table_new(query, get_limit(query), error);
}

static TnChart *new_root_chart(const TnQuery *query, TnTable *table, GError **error) {
  return tn_flame_chart_new(query, tn_table_get_data(table, "tree"), error);
}

const TnReport tn_report_roots = {
    .name = "roots",
    .title = N_("Root Paths"),
    .description = N_("What keeps the selected objects alive?"),
    .section = TN_SECTION_HEAP,
    .position = 30,
    .flags = TN_REPORT_BY_SNAPSHOT,
    .needs = TN_CONTENTS_SNAPSHOTS,
    .options = limit_options,
    .opens = "instances",
    .new_table = new_root_table,
    .new_chart = new_root_chart,
};

static TnTable *new_dominator_table(const TnQuery *query, GError **error) {
  return tn_dominator_table_new(query, get_limit(query), error);
}

const TnReport tn_report_dominators = {
    .name = "dominators",
    .title = N_("Dominators"),
    .description = N_("What would be freed if each holder let go?"),
    .section = TN_SECTION_HEAP,
    .position = 40,
    .flags = TN_REPORT_BY_SNAPSHOT,
    .needs = TN_CONTENTS_SNAPSHOTS,
    .options = limit_options,
    .new_table = new_dominator_table,
    .new_chart = tn_flame_chart_new,
};

static TnTable *new_treemap_table(const TnQuery *query, GError **error) {
  return tn_dominator_table_new(query, TREEMAP_ROWS, error);
}

const TnReport tn_report_treemap = {
    .name = "treemap",
    .title = N_("Treemap"),
    .description = N_("Where is the heap's bulk? Each box lies inside what retains it."),
    .section = TN_SECTION_HEAP,
    .position = 50,
    .flags = TN_REPORT_BY_SNAPSHOT | TN_REPORT_CHART_FIRST,
    .needs = TN_CONTENTS_SNAPSHOTS,
    .new_table = new_treemap_table,
    .new_chart = tn_treemap_chart_new,
};

static const TnOption nodes_option = {
    "nodes", N_("Nodes"),
    (const TnChoice[]){[TN_FLOW_TYPES] = {"types", N_("Types")},
                       [TN_FLOW_TYPES_BY_HOLDER] = {"holders", N_("Types, by Holder")},
                       [TN_FLOW_INSTANCES] = {"instances", N_("Instances")},
                       {NULL}}};

static const TnOption references_option = {
    "references", N_("References"),
    (const TnChoice[]){{"shortest", N_("Shortest Paths")}, {"all", N_("Every Reference")}, {NULL}}};

static TnTable *new_graph_table(const TnQuery *query, GError **error) {
  g_autoptr(TnGraph) graph =
      tn_heap_flow_new(query, tn_option_get_choice(&nodes_option, query->selection),
                       tn_option_get_choice(&references_option, query->selection) != 0, error);
  if (graph == NULL)
    return NULL;
  TnTable *table = tn_graph_view_new_table(query, graph);
  tn_table_set_snapshot(table, tn_query_get_snapshot(query, NULL));
  return table;
}

const TnReport tn_report_heap_graph = {
    .name = "heap-graph",
    .title = N_("Heap Graph"),
    .description = N_("How do references flow from the roots to the selected objects?"),
    .section = TN_SECTION_HEAP,
    .position = 60,
    .flags = TN_REPORT_BY_SNAPSHOT | TN_REPORT_CHART_FIRST,
    .needs = TN_CONTENTS_SNAPSHOTS,
    .options = (const TnOption *const[]){&nodes_option, &references_option, &tn_graph_detail_option,
                                         &tn_graph_list_option, NULL},
    .new_table = new_graph_table,
    .new_chart = tn_graph_view_new_chart,
};

static TnTable *new_instance_table(const TnQuery *query, GError **error) {
  return tn_instance_table_new(query, get_limit(query), error);
}

const TnReport tn_report_instances = {
    .name = "instances",
    .title = N_("Instances"),
    .description = N_("Which of the selected objects retain most?"),
    .section = TN_SECTION_HEAP,
    .position = 70,
    .flags = TN_REPORT_BY_SNAPSHOT,
    .needs = TN_CONTENTS_SNAPSHOTS,
    .options = limit_options,
    .opens = "object",
    .new_table = new_instance_table,
};

static TnTable *new_object_table(const TnQuery *query, GError **error) {
  return tn_object_table_new(query, get_limit(query) / 10, error);
}

const TnReport tn_report_object = {
    .name = "object",
    .title = N_("Object"),
    .description = N_("What holds this object, what does it hold, and who allocated it?"),
    .section = TN_SECTION_HEAP,
    .position = 80,
    .flags = TN_REPORT_BY_SNAPSHOT,
    .needs = TN_CONTENTS_SNAPSHOTS,
    .options = limit_options,
    .new_table = new_object_table,
};

static TnTable *new_duplicate_table(const TnQuery *query, GError **error) {
  return tn_duplicate_table_new(query, get_limit(query), error);
}

const TnReport tn_report_duplicate_strings = {
    .name = "duplicate-strings",
    .title = N_("Duplicate Strings"),
    .description = N_("Which strings are in memory more than once?"),
    .section = TN_SECTION_HEAP,
    .position = 90,
    .flags = TN_REPORT_BY_SNAPSHOT,
    .needs = TN_CONTENTS_SNAPSHOTS,
    .options = limit_options,
    .opens = "object",
    .new_table = new_duplicate_table,
};

const TnReport tn_report_memory = {
    .name = "memory",
    .title = N_("Process Memory"),
    .description = N_("How much of the process is live objects, and where is the rest?"),
    .section = TN_SECTION_HEAP,
    .position = 100,
    .flags = TN_REPORT_BY_SNAPSHOT,
    .needs = TN_CONTENTS_SNAPSHOTS,
    .opens = "heap",
    .new_table = tn_memory_table_new,
    .new_chart = tn_ranking_chart_new,
};

const TnReport tn_report_snapshots = {
    .name = "snapshots",
    .title = N_("Snapshots"),
    .description = N_("When was each snapshot taken, and how long did it stop the program?"),
    .section = TN_SECTION_HEAP,
    .position = 110,
    .needs = TN_CONTENTS_SNAPSHOTS,
    .opens = "heap",
    .new_table = tn_snapshot_list_new,
};

static const TnOption by_option = {
    "by", N_("Compare"),
    (const TnChoice[]){[TN_DIFF_BY_TYPE] = {"type", N_("By Type")},
                       [TN_DIFF_BY_PATH] = {"path", N_("By Root Path")},
                       [TN_DIFF_BY_OBJECT] = {"object", N_("Object by Object")},
                       {NULL}}};

static TnTable *new_diff_table(const TnQuery *query, GError **error) {
  return tn_heap_diff_table_new(query, tn_option_get_choice(&by_option, query->selection),
                                get_limit(query), error);
}

const TnReport tn_report_diff = {
    .name = "diff",
    .title = N_("Snapshot Changes"),
    .description = N_("What grew between two snapshots, and who allocated it?"),
    .section = TN_SECTION_COMPARE,
    .position = 5,
    .flags = TN_REPORT_BY_SNAPSHOT | TN_REPORT_TAKES_BASELINE,
    .needs = TN_CONTENTS_SNAPSHOTS,
    .options = (const TnOption *const[]){&by_option, &limit_option, NULL},
    .opens = "roots",
    .new_table = new_diff_table,
    .new_chart = tn_ranking_chart_new,
};
