#include "profiler/calls/tree.h"

#include "profiler/core/clock.h"
#include "profiler/core/output.h"

#include <stdlib.h>
#include <string.h>

enum {
  FOLDING_DEPTH = 256,
  MAX_DEPTH = 4096,
  FOLDING_PATHS = 500000, /* from here on, recursion folds at any depth */
  MAX_PATHS = 2000000,
  MIN_WAIT_NS = 2000, /* less is the error of reading two clocks */
  CARDS_PER_CHUNK = TN_NODES_PER_CHUNK / TN_NODES_PER_CARD,
};

/* The edges in the trees of all live threads. */
static atomic_uint path_count;

static bool add_chunk(TnCallTree *self) {
  size_t count = self->node_count / TN_NODES_PER_CHUNK;
  if (count == self->chunk_capacity) {
    size_t capacity = 2 * count + 1;
    TnCallNode **chunks = realloc((void *)self->chunks, capacity * sizeof *chunks);
    self->chunks = chunks != NULL ? chunks : self->chunks;
    atomic_uchar *cards = chunks != NULL ? realloc(self->cards, capacity * CARDS_PER_CHUNK) : NULL;
    if (cards == NULL)
      return false;
    memset(cards + count * CARDS_PER_CHUNK, 0, (capacity - count) * CARDS_PER_CHUNK);
    self->cards = cards;
    self->chunk_capacity = (uint32_t)capacity;
  }
  self->chunks[count] = malloc(TN_NODES_PER_CHUNK * sizeof(TnCallNode));
  return self->chunks[count] != NULL;
}

static TnCallNode *add_node(TnCallTree *self, const TnCallNode *parent, uint32_t method) {
  TnCallNode *node = NULL;
  tn_lock(&self->lock);
  if (self->node_count % TN_NODES_PER_CHUNK != 0 || add_chunk(self)) {
    node = tn_call_tree_get_node(self, self->node_count);
    *node = (TnCallNode){self,
                         &self->idle,
                         &self->idle,
                         method,
                         self->node_count++,
                         parent->index,
                         .depth = parent->depth + 1};
  } else {
    tn_output_abandon();
  }
  tn_unlock(&self->lock);
  return node;
}

TnCallTree *tn_call_tree_new(void) {
  TnCallTree *self = calloc(1, sizeof *self);
  if (self == NULL)
    return NULL;
  self->idle.tree = self->idle_callee.tree = self;
  self->idle.follower = self->idle_callee.follower = &self->idle;
  self->thread_id = tn_os_get_thread_id();
  self->clock = tn_os_open_thread_clock();
  self->sent_node_count = 1;
  self->current = add_node(self, &self->idle, 0);
  if (self->current == NULL) {
    tn_call_tree_free(self);
    return NULL;
  }
  self->current->depth = 0;
  tn_call_tree_settle(self, tn_clock_read_ticks(), false);
  return self;
}

void tn_call_tree_free(TnCallTree *self) {
  for (uint32_t first = 0; first < self->node_count; first += TN_NODES_PER_CHUNK)
    free(tn_call_tree_get_node(self, first));
  path_count -= self->edge_count;
  tn_os_close_thread_clock(self->clock);
  tn_map_clear(&self->edges);
  tn_buffer_free(&self->values);
  tn_buffer_free(&self->unguarded_frames);
  free((void *)self->chunks);
  free(self->cards);
  free(self);
}

static TnCallNode *find_ancestor(const TnCallTree *self, TnCallNode *node, uint32_t method) {
  while (node->index != 0 && node->method != method)
    node = tn_call_tree_get_node(self, node->parent);
  return node->index != 0 ? node : NULL;
}

static TnCallNode *add_edge(TnCallTree *self, const TnCallNode *caller, uint32_t method,
                            TnCallNode *callee) {
  tn_map_set(&self->edges, tn_call_node_get_edge(caller, method), (uintptr_t)callee);
  self->edge_count++;
  path_count++;
  return callee;
}

static TnCallNode *intern_node(TnCallTree *self, const TnCallNode *parent, uint32_t method) {
  TnCallNode *node = (TnCallNode *)tn_map_get(&self->edges, tn_call_node_get_edge(parent, method));
  return node != NULL ? node : add_edge(self, parent, method, add_node(self, parent, method));
}

TnCallNode *tn_call_tree_add_callee(TnCallTree *self, TnCallNode *caller, uint32_t method) {
  bool is_full = path_count >= MAX_PATHS;
  bool folds = caller->depth >= FOLDING_DEPTH || path_count >= FOLDING_PATHS;
  TnCallNode *ancestor = folds && !is_full ? find_ancestor(self, caller, method) : NULL;
  if (ancestor != NULL)
    return add_edge(self, caller, method, ancestor);
  if (!is_full && caller->depth < MAX_DEPTH)
    return intern_node(self, caller, method);
  TnCallNode *overflow = intern_node(self, tn_call_tree_get_node(self, 0), 0);
  return overflow != NULL ? intern_node(self, overflow, method) : NULL;
}

static int64_t clamp(int64_t value, int64_t limit) {
  return value < 0 || limit < 0 ? 0 : value < limit ? value : limit;
}

/* Any wait since the clock was last read was in this interval, or else too short to notice. */
void tn_call_tree_settle(TnCallTree *self, int64_t now_ticks, bool counts) {
  int64_t start = TN_PEEK(self->last_ticks);
  int64_t elapsed = clamp(now_ticks - start, now_ticks - self->settled_ticks);
  double rate = tn_clock_get_ticks_per_ns();
  uint64_t processor_ns = tn_os_read_thread_clock_ns(self->clock);
  int64_t read_ticks = tn_clock_read_ticks();
  int64_t blocked = read_ticks - self->clock_read_ticks -
                    (int64_t)((double)(processor_ns - self->processor_ns) * rate);
  blocked = processor_ns != 0 && (double)blocked > MIN_WAIT_NS * rate ? clamp(blocked, elapsed) : 0;
  self->processor_ns = processor_ns;
  self->clock_read_ticks = read_ticks;
  bool continues = self->settled_ticks > start;
  self->settled_ticks = now_ticks > self->settled_ticks ? now_ticks : self->settled_ticks;
  TnCallNode *node = atomic_load_explicit(&self->current, memory_order_acquire);
  if (!counts || node->index == 0)
    return;
  node->sent_time -= (elapsed - blocked) * TN_TICK_PARTS;
  node->blocked_time += blocked * TN_TICK_PARTS;
  node->waits += blocked > 0 && !continues;
  tn_call_node_mark(node);
}
