/* A weighted directed graph, which may have cycles and any number of nodes. Add its nodes, then
 * either paths or edges, then finish it. tn_graph_chart_new draws what matters most of it. */
#pragma once

#include "analysis/stacks/label.h"
#include "analysis/stacks/path-tree.h"

/* The words are translatable, and are not copied. */
typedef struct {
  TnCellKind unit;          /* of weights: TN_CELL_BYTES, TN_CELL_TIME or TN_CELL_COUNT */
  const char *weight_key;   /* "bytes" */
  const char *weight_title; /* "Bytes" */
  const char *count_key;    /* "objects"; NULL if nothing is counted beside the weight */
  const char *count_title;
  const char *sources_title; /* "Callers" */
  const char *targets_title; /* "Callees" */
} TnGraphStyle;

typedef struct {
  TnLabel label;
  gboolean focused;   /* the user asked for it, so it always shows, with its neighbours */
  guint64 weight;     /* of all that passes through it */
  guint64 own_weight; /* of what ends in it, or in a leaf right after it */
  guint64 count;

  /* Set by finishing. */
  gboolean recursive;                  /* has an edge to itself, which is not listed */
  double source_spread, target_spread; /* how many equal edges would be as diverse */
  guint first_source, n_sources;       /* in `edges_by_target` */
  guint first_target, n_targets;       /* in `edges` */
} TnGraphNode;

typedef struct {
  guint from, to;
  guint64 weight, count;
} TnGraphEdge;

typedef struct {
  TnGraphStyle style;
  GArray *nodes;           /* of TnGraphNode */
  GArray *edges;           /* of TnGraphEdge; once finished, by `from` and falling weight */
  GArray *edges_by_target; /* the same, by `to` and falling weight */
  TnPathTree *paths;       /* keys are nodes; layer 0 is the weight and 1 the count */
  guint64 weight;          /* the whole; a graph of edges sets it, or gets its heaviest node's */
  gboolean estimated;
  char *headline; /* a sentence above the chart, or NULL; the graph frees it */
  GStringChunk *texts;
} TnGraph;

TnGraph *tn_graph_new(const TnGraphStyle *style);
TnGraph *tn_graph_ref(TnGraph *self);
void tn_graph_unref(TnGraph *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnGraph, tn_graph_unref)

/* Copies the label. Nodes count from 0. */
guint tn_graph_add_node(TnGraph *self, const TnLabel *label);

static inline TnGraphNode *tn_graph_get_node(const TnGraph *self, guint node) {
  return &g_array_index(self->nodes, TnGraphNode, node);
}

/* Paths are the better way: they give exact weights to the ways through hidden nodes, and the
 * nodes' and edges' weights follow from them. Returns the path that is `path`, or 0 for the empty
 * one, followed by `node`. */
guint32 tn_graph_extend_path(TnGraph *self, guint32 path, guint node);
void tn_graph_charge_path(TnGraph *self, guint32 path, guint64 weight, guint64 count);

/* For a graph without paths, whose maker also sets each node's weights. Repeated edges add up. */
void tn_graph_add_edge(TnGraph *self, guint from, guint to, guint64 weight, guint64 count);

void tn_graph_finish(TnGraph *self);

/* Its weight times the spread of its edges: high where much flows together or apart. */
double tn_graph_node_get_interest(const TnGraphNode *node);
char *tn_graph_format_weight(const TnGraph *self, guint64 weight);

/* The nodes, or the edges, heaviest first. The table keeps the graph, for the chart. */
TnTable *tn_graph_new_node_table(TnGraph *self, TnRecording *recording);
TnTable *tn_graph_new_edge_table(TnGraph *self, TnRecording *recording);
