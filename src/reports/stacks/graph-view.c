#include "reports/stacks/graph-view.h"

#include <glib/gi18n.h>

#include "charts/stacks/graph-chart.h"

const TnOption tn_graph_detail_option = {"detail", N_("Detail"),
                                         (const TnChoice[]){
                                             [TN_GRAPH_OVERVIEW] = {"overview", N_("Overview")},
                                             [TN_GRAPH_DETAILED] = {"more", N_("More Detail")},
                                             [TN_GRAPH_EXHAUSTIVE] = {"most", N_("Most Detail")},
                                             {NULL},
                                         }};

const TnOption tn_graph_list_option = {
    "list", N_("List"), (const TnChoice[]){{"nodes", N_("Nodes")}, {"edges", N_("Edges")}, {NULL}}};

TnTable *tn_graph_view_new_table(const TnQuery *query, TnGraph *graph) {
  return tn_option_get_choice(&tn_graph_list_option, query->selection) == 0
             ? tn_graph_new_node_table(graph, query->recording)
             : tn_graph_new_edge_table(graph, query->recording);
}

TnChart *tn_graph_view_new_chart(const TnQuery *query, TnTable *table, GError **error) {
  return tn_graph_chart_new(table, tn_option_get_choice(&tn_graph_detail_option, query->selection));
}
