/* Orders a sketch's columns so that few ribbons cross, and gives everything its height: Sugiyama's
 * method, with weights. */
#pragma once

#include "charts/stacks/graph-sketch.h"

/* A place in a column: a node, or where the ribbons that lead to one node pass by. The first slots
 * are the sketch's nodes. */
typedef struct {
  guint column, order;
  guint64 weight;   /* of a node */
  GArray *in, *out; /* of guint: its segments, from top to bottom */
  double middle;    /* in pixels, as are the next */
  double height;    /* of its bar, or of what passes */
  double room;      /* with its label */
} TnSlot;

/* The part of an edge between neighbouring columns. */
typedef struct {
  guint edge;
  guint from, to; /* slots */
  double weight;
  double thickness;
  double from_offset, to_offset; /* of its middle from the slots' */
} TnSegment;

typedef struct {
  TnSketch *sketch;
  GArray *slots;      /* of TnSlot */
  GArray *segments;   /* of TnSegment; an edge's are consecutive, from left to right */
  GPtrArray *columns; /* of GArrays of guint: slots, from top to bottom */
  double height;      /* once placed */
} TnGraphLayout;

/* Takes over the sketch. */
TnGraphLayout *tn_graph_layout_new(const TnGraph *graph, TnSketch *sketch);
void tn_graph_layout_free(TnGraphLayout *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnGraphLayout, tn_graph_layout_free)

/* The pairs of segments that cross, each counted as the geometric mean of their weights. */
double tn_graph_layout_measure_crossings(const TnGraphLayout *self);

/* Fills `height`, or more if the labels need it. */
void tn_graph_layout_place(TnGraphLayout *self, double height, double label_height);

static inline TnSlot *tn_graph_layout_get_slot(const TnGraphLayout *self, guint slot) {
  return &g_array_index(self->slots, TnSlot, slot);
}

/* The slot that a list of slots has at `index`, and likewise the segment. */
static inline TnSlot *tn_graph_layout_slot_at(const TnGraphLayout *self, const GArray *list,
                                              guint index) {
  return tn_graph_layout_get_slot(self, g_array_index(list, guint, index));
}

static inline TnSegment *tn_graph_layout_segment_at(const TnGraphLayout *self, const GArray *list,
                                                    guint index) {
  return &g_array_index(self->segments, TnSegment, g_array_index(list, guint, index));
}
