/* The heights and vertical places of graph-layout.h. */
#include <math.h>

#include "base/order.h"
#include "charts/stacks/graph-layout.h"

#define GAP 6
#define MIN_THICKNESS 1.5
#define MIN_BAR_HEIGHT 4
#define MAX_EXTRA_GAP 16
/* The share of the height that the heaviest node may take grows with the number of nodes. */
#define MIN_BAR_SHARE 0.12
#define BAR_SHARE_PER_NODE 0.02
#define MAX_BAR_SHARE 0.6
#define N_ROUNDS 16

static gboolean is_node(const TnGraphLayout *self, const TnSlot *slot) {
  return slot < tn_graph_layout_get_slot(self, self->sketch->nodes->len);
}

static double sum_thickness(const TnGraphLayout *self, const GArray *segments) {
  double sum = 0;
  for (guint i = 0; i < segments->len; i++)
    sum += tn_graph_layout_segment_at(self, segments, i)->thickness;
  return sum;
}

/* Returns the height of the tallest column. */
static double set_scale(TnGraphLayout *self, double scale, double label_height) {
  for (guint i = 0; i < self->segments->len; i++) {
    TnSegment *segment = &g_array_index(self->segments, TnSegment, i);
    segment->thickness =
        fmax(tn_sketch_get_edge(self->sketch, segment->edge)->weight * scale, MIN_THICKNESS);
  }
  double tallest = 0;
  for (guint c = 0; c < self->columns->len; c++) {
    const GArray *column = self->columns->pdata[c];
    double height = -GAP;
    for (guint i = 0; i < column->len; i++) {
      TnSlot *slot = tn_graph_layout_slot_at(self, column, i);
      slot->height = is_node(self, slot) ? fmax(slot->weight * scale, MIN_BAR_HEIGHT)
                                         : sum_thickness(self, slot->in);
      slot->room = GAP + fmax(slot->height, is_node(self, slot) ? label_height : 0);
      height += slot->room;
    }
    tallest = fmax(tallest, height);
  }
  return tallest;
}

static void choose_scale(TnGraphLayout *self, double height, double label_height) {
  guint64 heaviest = 1;
  for (guint i = 0; i < self->slots->len; i++)
    heaviest = MAX(heaviest, tn_graph_layout_get_slot(self, i)->weight);
  double share = fmin(MIN_BAR_SHARE + BAR_SHARE_PER_NODE * self->sketch->nodes->len, MAX_BAR_SHARE);
  double high = share * height / heaviest;
  double low = high / 3;
  self->height = fmax(height, set_scale(self, low, label_height));
  for (int i = 0; i < 10; i++) {
    double scale = (low + high) / 2;
    /* Some slack lets the ribbons run straight. */
    *(set_scale(self, scale, label_height) <= 0.92 * self->height ? &low : &high) = scale;
  }
  set_scale(self, low, label_height);
}

/* Nodes move apart where a column has height to spare. */
static void widen_gaps(TnGraphLayout *self, const GArray *column) {
  double spare = 0.96 * self->height;
  guint n_nodes = 0;
  for (guint i = 0; i < column->len; i++) {
    spare -= tn_graph_layout_slot_at(self, column, i)->room;
    n_nodes += is_node(self, tn_graph_layout_slot_at(self, column, i));
  }
  for (guint i = 0; i < column->len; i++) {
    TnSlot *slot = tn_graph_layout_slot_at(self, column, i);
    if (is_node(self, slot))
      slot->room += CLAMP(spare / n_nodes, 0, MAX_EXTRA_GAP);
  }
}

typedef struct {
  const TnGraphLayout *layout;
  gboolean incoming;
} Side;

static int compare_far_ends(gconstpointer a, gconstpointer b, gpointer data) {
  const Side *side = data;
  const TnSegment *one = &g_array_index(side->layout->segments, TnSegment, *(const guint *)a);
  const TnSegment *other = &g_array_index(side->layout->segments, TnSegment, *(const guint *)b);
  int order =
      (int)tn_graph_layout_get_slot(side->layout, side->incoming ? one->from : one->to)->order -
      (int)tn_graph_layout_get_slot(side->layout, side->incoming ? other->from : other->to)->order;
  if (order != 0 || !side->incoming)
    return order;
  return TN_COMPARE(one->from_offset, other->from_offset);
}

/* Through recursion more can enter a node than it weighs; its ribbons then overlap. */
static void stack_segments(TnGraphLayout *self, TnSlot *slot, gboolean incoming) {
  GArray *segments = incoming ? slot->in : slot->out;
  g_array_sort_with_data(segments, compare_far_ends, &(Side){self, incoming});
  double sum = sum_thickness(self, segments);
  double above = 0;
  for (guint i = 0; i < segments->len; i++) {
    TnSegment *segment = tn_graph_layout_segment_at(self, segments, i);
    double offset = above + (segment->thickness - sum) / 2;
    if (sum > slot->height && sum > segment->thickness)
      offset *= fmax(slot->height - segment->thickness, 0) / (sum - segment->thickness);
    above += segment->thickness;
    *(incoming ? &segment->to_offset : &segment->from_offset) = offset;
    if (incoming && !is_node(self, slot))
      segment[1].from_offset = offset;
  }
}

/* Slots that touch, and so move as one. */
typedef struct {
  guint first;
  double weighted_top, weight, room;
} Block;

/* Where the slot's ribbons would be straightest, as a block of its own. */
static Block get_wish(const TnGraphLayout *self, const TnSlot *slot) {
  double weight = 0.01;
  double sum = weight * slot->middle;
  for (guint i = 0; i < slot->in->len + slot->out->len; i++) {
    gboolean incoming = i < slot->in->len;
    const TnSegment *segment = incoming
                                   ? tn_graph_layout_segment_at(self, slot->in, i)
                                   : tn_graph_layout_segment_at(self, slot->out, i - slot->in->len);
    double drop = segment->from_offset - segment->to_offset;
    double far = tn_graph_layout_get_slot(self, incoming ? segment->from : segment->to)->middle;
    double pull = sqrt(segment->thickness);
    sum += pull * (far + (incoming ? drop : -drop));
    weight += pull;
  }
  return (Block){slot->order, sum - weight * slot->room / 2, weight, slot->room};
}

/* The least-squares places that keep the order, by pooling adjacent violators. */
static void relax_column(TnGraphLayout *self, const GArray *column, Block *blocks) {
  guint n_blocks = 0;
  double room_left = -GAP / 2.0;
  for (guint i = 0; i < column->len; i++) {
    Block block = get_wish(self, tn_graph_layout_slot_at(self, column, i));
    room_left += block.room;
    for (; n_blocks > 0; n_blocks--) {
      Block above = blocks[n_blocks - 1];
      if (above.weighted_top / above.weight + above.room <= block.weighted_top / block.weight)
        break;
      block =
          (Block){above.first, above.weighted_top + block.weighted_top - block.weight * above.room,
                  above.weight + block.weight, above.room + block.room};
    }
    blocks[n_blocks++] = block;
  }
  double top = -GAP / 2.0;
  for (guint i = 0, next = 0; i < column->len; i++) {
    if (next < n_blocks && blocks[next].first == i) {
      top = fmax(top,
                 fmin(blocks[next].weighted_top / blocks[next].weight, self->height - room_left));
      next++;
    }
    TnSlot *slot = tn_graph_layout_slot_at(self, column, i);
    slot->middle = top + slot->room / 2;
    top += slot->room;
    room_left -= slot->room;
  }
}

static void center(TnGraphLayout *self) {
  double top = self->height;
  double bottom = 0;
  for (guint i = 0; i < self->slots->len; i++) {
    const TnSlot *slot = tn_graph_layout_get_slot(self, i);
    top = fmin(top, slot->middle - slot->room / 2);
    bottom = fmax(bottom, slot->middle + slot->room / 2);
  }
  for (guint i = 0; i < self->slots->len; i++)
    tn_graph_layout_get_slot(self, i)->middle += (self->height - top - bottom) / 2;
}

void tn_graph_layout_place(TnGraphLayout *self, double height, double label_height) {
  choose_scale(self, height, label_height);
  guint n_columns = self->columns->len;
  for (guint c = 0; c < n_columns; c++) {
    const GArray *column = self->columns->pdata[c];
    widen_gaps(self, column);
    for (guint i = 0; i < column->len; i++) {
      TnSlot *slot = tn_graph_layout_slot_at(self, column, i);
      slot->middle = self->height * (i + 0.5) / column->len;
      stack_segments(self, slot, TRUE);
      if (is_node(self, slot))
        stack_segments(self, slot, FALSE);
    }
  }
  g_autofree Block *blocks = g_new(Block, self->slots->len + 1);
  for (guint round = 0; round < N_ROUNDS; round++) {
    for (guint c = 0; c < n_columns; c++)
      relax_column(self, self->columns->pdata[round % 2 == 0 ? c : n_columns - 1 - c], blocks);
  }
  center(self);
}
