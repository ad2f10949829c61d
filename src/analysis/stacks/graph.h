/* A weighted directed graph, which may have cycles and any number of nodes. Add its nodes, then
 * either paths or edges, then finish it. tn_graph_chart_new draws what matters most of it. */
#pragma once

#include "analysis/stacks/label.h"
#include "analysis/stacks/path-tree.h"

#define TN_MAX_EARLIER 3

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
  gboolean pruned;    /* the user asked not to see it */
  guint64 weight;     /* of all that passes through it */
  guint64 own_weight; /* of what ends in it, or in a leaf right after it */
  guint64 count;
  /* The parts of its weight that were there at earlier times, the latest first. */
  guint64 earlier_weights[TN_MAX_EARLIER];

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
  gboolean only_around_focus; /* show just the edges of focused nodes */
  char *headline;             /* a sentence above the chart, or NULL; the graph frees it */
  guint headline_node;        /* the one that it speaks of, or TN_NO_KEY */
  guint n_earlier;
  char *earlier_titles[TN_MAX_EARLIER]; /* "At snapshot 2"; the graph frees them */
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

static inline const TnGraphEdge *tn_graph_get_sources(const TnGraph *self,
                                                      const TnGraphNode *node) {
  return &g_array_index(self->edges_by_target, TnGraphEdge, node->first_source);
}

static inline const TnGraphEdge *tn_graph_get_targets(const TnGraph *self,
                                                      const TnGraphNode *node) {
  return &g_array_index(self->edges, TnGraphEdge, node->first_target);
}

static inline gboolean tn_graph_node_is_listed(const TnGraphNode *node) {
  return !node->pruned &&
         (node->weight > 0 || node->count > 0 || node->n_sources + node->n_targets > 0);
}

/* The TnGraphEdges, heaviest first, between the nodes that are `shown`, by any way that has only
 * hidden nodes between. `paths` may be the graph's, filtered down to no less than those nodes. */
GArray *tn_graph_bridge(const TnGraph *self, const TnPathTree *paths, const guint8 *shown);

/* Its weight times the spread of its edges: high where much flows together or apart. */
double tn_graph_node_get_interest(const TnGraphNode *node);
char *tn_graph_format_weight(const TnGraph *self, guint64 weight);

/* The nodes, or the edges, heaviest first. The table keeps the graph, for the chart. */
TnTable *tn_graph_new_node_table(TnGraph *self, TnRecording *recording);
TnTable *tn_graph_new_edge_table(TnGraph *self, TnRecording *recording);
/* Makes any other table keep it. */
void tn_graph_attach(TnGraph *self, TnTable *table);
TnGraph *tn_graph_from_table(const TnTable *table);
