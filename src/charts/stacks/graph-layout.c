#include "charts/stacks/graph-layout.h"

#include "base/order.h"

#include <math.h>

#define N_SWEEPS 6
/* A small graph is also tried from shuffled orders, until this many segments have been swept. */
#define SWEPT_SEGMENTS 12000
#define MAX_SWEEPS 120

static guint add_slot(TnGraphLayout *self, guint column, guint64 weight) {
  GArray *slots = self->columns->pdata[column];
  guint index = self->slots->len;
  TnSlot slot = {column, slots->len, weight, g_array_new(FALSE, FALSE, sizeof(guint)),
                 g_array_new(FALSE, FALSE, sizeof(guint))};
  g_array_append_val(slots, index);
  g_array_append_val(self->slots, slot);
  return index;
}

static void add_segments(TnGraphLayout *self) {
  g_auto(TnPairMap) passages = {0};
  for (guint i = 0; i < self->sketch->edges->len; i++) {
    const TnSketchEdge *edge = tn_sketch_get_edge(self->sketch, i);
    guint last_column = tn_graph_layout_get_slot(self, edge->to)->column;
    for (guint from = edge->from; from != edge->to && !edge->backward;) {
      guint column = tn_graph_layout_get_slot(self, from)->column + 1;
      guint to = column == last_column
                     ? edge->to
                     : tn_pair_map_intern(&passages, edge->to, column, self->slots->len);
      if (to == self->slots->len)
        add_slot(self, column, 0);
      g_array_append_val(tn_graph_layout_get_slot(self, from)->out, self->segments->len);
      g_array_append_val(tn_graph_layout_get_slot(self, to)->in, self->segments->len);
      g_array_append_val(self->segments, ((TnSegment){i, from, to, sqrt(edge->weight + 1.0)}));
      from = to;
    }
  }
}

static guint get_far_order(const TnGraphLayout *self, const TnSegment *segment, gboolean incoming) {
  return tn_graph_layout_get_slot(self, incoming ? segment->from : segment->to)->order;
}

/* On one side, with `upper` above `lower`. */
static double measure_pair(const TnGraphLayout *self, const TnSlot *upper, const TnSlot *lower,
                           gboolean incoming) {
  const GArray *above = incoming ? upper->in : upper->out;
  const GArray *below = incoming ? lower->in : lower->out;
  double sum = 0;
  for (guint i = 0; i < above->len; i++) {
    const TnSegment *one = tn_graph_layout_segment_at(self, above, i);
    for (guint j = 0; j < below->len; j++) {
      const TnSegment *other = tn_graph_layout_segment_at(self, below, j);
      if (get_far_order(self, one, incoming) > get_far_order(self, other, incoming))
        sum += one->weight * other->weight;
    }
  }
  return sum;
}

double tn_graph_layout_measure_crossings(const TnGraphLayout *self) {
  double sum = 0;
  for (guint c = 0; c < self->columns->len; c++) {
    const GArray *column = self->columns->pdata[c];
    for (guint i = 0; i < column->len; i++) {
      for (guint j = i + 1; j < column->len; j++)
        sum += measure_pair(self, tn_graph_layout_slot_at(self, column, i),
                            tn_graph_layout_slot_at(self, column, j), FALSE);
    }
  }
  return sum;
}

static int compare_middles(gconstpointer a, gconstpointer b, gpointer layout) {
  return TN_COMPARE(tn_graph_layout_get_slot(layout, *(const guint *)a)->middle,
                    tn_graph_layout_get_slot(layout, *(const guint *)b)->middle);
}

static void order_by_middles(TnGraphLayout *self, GArray *column) {
  g_array_sort_with_data(column, compare_middles, self);
  for (guint i = 0; i < column->len; i++)
    tn_graph_layout_slot_at(self, column, i)->order = i;
}

static void order_by_neighbors(TnGraphLayout *self, guint index, gboolean incoming) {
  GArray *column = self->columns->pdata[index];
  const GArray *neighbors = self->columns->pdata[incoming ? index - 1 : index + 1];
  for (guint i = 0; i < column->len; i++) {
    TnSlot *slot = tn_graph_layout_slot_at(self, column, i);
    const GArray *segments = incoming ? slot->in : slot->out;
    double sum = 0;
    double weight = 0;
    for (guint j = 0; j < segments->len; j++) {
      const TnSegment *segment = tn_graph_layout_segment_at(self, segments, j);
      sum += segment->weight * (get_far_order(self, segment, incoming) + 0.5) / neighbors->len;
      weight += segment->weight;
    }
    slot->middle = weight > 0 ? sum / weight : (i + 0.5) / column->len;
  }
  order_by_middles(self, column);
}

static gboolean swap_neighbors(TnGraphLayout *self, GArray *column) {
  gboolean swapped = FALSE;
  guint *slots = (guint *)column->data;
  for (guint i = 0; i + 1 < column->len; i++) {
    TnSlot *one = tn_graph_layout_slot_at(self, column, i);
    TnSlot *next = tn_graph_layout_slot_at(self, column, i + 1);
    if (measure_pair(self, next, one, TRUE) + measure_pair(self, next, one, FALSE) >=
        0.999 * (measure_pair(self, one, next, TRUE) + measure_pair(self, one, next, FALSE)))
      continue;
    guint first = slots[i];
    slots[i] = slots[i + 1];
    slots[i + 1] = first;
    one->order++;
    next->order--;
    swapped = TRUE;
  }
  return swapped;
}

static void sweep(TnGraphLayout *self, gboolean rightwards) {
  guint n_columns = self->columns->len;
  for (guint i = 1; i < n_columns; i++)
    order_by_neighbors(self, rightwards ? i : n_columns - 1 - i, rightwards);
  gboolean swapped = TRUE;
  for (guint pass = 0; swapped && pass < 6; pass++) {
    swapped = FALSE;
    for (guint i = 0; i < n_columns; i++)
      swapped |= swap_neighbors(self, self->columns->pdata[i]);
  }
}

static void order_all(TnGraphLayout *self, const double *keys) {
  for (guint i = 0; i < self->slots->len; i++)
    tn_graph_layout_get_slot(self, i)->middle = keys[i];
  for (guint i = 0; i < self->columns->len; i++)
    order_by_middles(self, self->columns->pdata[i]);
}

/* Starts with the heaviest on top, which stays so where crossings allow. */
static void reduce_crossings(TnGraphLayout *self) {
  g_autofree double *best = g_new(double, self->slots->len + 1);
  for (guint i = 0; i < self->slots->len; i++)
    best[i] = -(double)tn_graph_layout_get_slot(self, i)->weight;
  order_all(self, best);
  double fewest = INFINITY;
  g_autoptr(GRand) random = g_rand_new_with_seed(0);
  g_autofree double *shuffled = g_new(double, self->slots->len + 1);
  guint n_rounds = CLAMP(SWEPT_SEGMENTS / (self->segments->len + 1), N_SWEEPS, MAX_SWEEPS);
  for (guint round = 0; round < n_rounds && fewest > 0; round++) {
    if (round > 0 && round % N_SWEEPS == 0) {
      for (guint i = 0; i < self->slots->len; i++)
        shuffled[i] = g_rand_double(random);
      order_all(self, shuffled);
    }
    sweep(self, round % 2 == 1);
    double crossings = tn_graph_layout_measure_crossings(self);
    for (guint i = 0; i < self->slots->len && crossings < fewest; i++)
      best[i] = tn_graph_layout_get_slot(self, i)->order;
    fewest = fmin(fewest, crossings);
  }
  order_all(self, best);
}

static void clear_slot(gpointer data) {
  g_array_unref(((TnSlot *)data)->in);
  g_array_unref(((TnSlot *)data)->out);
}

TnGraphLayout *tn_graph_layout_new(const TnGraph *graph, TnSketch *sketch) {
  TnGraphLayout *self = g_new0(TnGraphLayout, 1);
  self->sketch = sketch;
  self->slots = g_array_new(FALSE, FALSE, sizeof(TnSlot));
  g_array_set_clear_func(self->slots, clear_slot);
  self->segments = g_array_new(FALSE, FALSE, sizeof(TnSegment));
  self->columns = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  for (guint i = 0; i < sketch->n_columns; i++)
    g_ptr_array_add(self->columns, g_array_new(FALSE, FALSE, sizeof(guint)));
  for (guint i = 0; i < sketch->nodes->len; i++) {
    const TnSketchNode *node = tn_sketch_get_node(sketch, i);
    add_slot(self, node->column, tn_graph_get_node(graph, node->node)->weight);
  }
  add_segments(self);
  reduce_crossings(self);
  return self;
}

void tn_graph_layout_free(TnGraphLayout *self) {
  tn_sketch_free(self->sketch);
  g_array_unref(self->slots);
  g_array_unref(self->segments);
  g_ptr_array_unref(self->columns);
  g_free(self);
}
