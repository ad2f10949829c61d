/* One thread's call paths, with their counts and times.
 *
 * The time between two probes goes to the current node. The thread adds short intervals without a
 * lock. A long one may hide a wait, so it is settled under the lock, against the thread's processor
 * time; whoever gathers the figures settles an interval that is still open in the same way. */
#pragma once

#include "journal/buffer.h"
#include "profiler/core/map.h"
#include "profiler/core/os.h"

#include <stdatomic.h>

enum {
  TN_LONG_INTERVAL_TICKS = 1 << 16,
  TN_TICK_PARTS = 16, /* Times are kept in these, because a probe's cost is no whole number. */
  TN_NODES_PER_CARD = 8,
  TN_NODES_PER_CHUNK = 128,
};

/* For what one thread writes and another reads. */
#define TN_PEEK(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define TN_POKE(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

typedef struct TnCallTree TnCallTree;

typedef struct TnCallNode {
  TnCallTree *tree;
  /* Guesses, never NULL: the node that this one called last, and the one that came after it. */
  struct TnCallNode *last_callee, *follower;
  uint32_t method; /* 0 in the root, and in the node that takes what there is no room for */
  uint32_t index, parent;
  _Atomic uint32_t count; /* wraps around */
  _Atomic int64_t time;   /* of short intervals */

  /* Guarded by the tree's lock. */
  int64_t sent_time; /* what has been sent, less the running time of long intervals */
  int64_t blocked_time;
  uint32_t sent_count;
  uint16_t waits;

  uint16_t depth;
} TnCallNode;

/* What the probes add to the interval before an entry, and to the one before an exit. */
typedef struct {
  int64_t entry, exit;
} TnProbeCost;

struct TnCallTree {
  TnCallNode *_Atomic current;
  _Atomic int64_t last_ticks;
  TnProbeCost cost;
  atomic_uchar *cards; /* set when one of a card's nodes has changed */
  TnMap edges;         /* the caller's index and a method, to a node */

  /* The thread's alone. */
  uint32_t traced_depth;
  uint32_t edge_count;
  TnBuffer values;
  TnBuffer unguarded_frames;
  TnCallNode idle, idle_callee; /* current while the time is the profiler's own */

  TnLock lock;
  TnCallNode **chunks;
  uint32_t chunk_capacity;
  uint32_t node_count, sent_node_count;
  int64_t settled_ticks, clock_read_ticks;
  uint64_t processor_ns;
  uint64_t thread_id;
  TnOsThreadClock clock;

  TnCallTree *previous, *next; /* guarded by the output's lock */
};

/* For the calling thread. NULL if there is no memory. */
TnCallTree *tn_call_tree_new(void);
void tn_call_tree_free(TnCallTree *self);

static inline TnCallNode *tn_call_tree_get_node(const TnCallTree *self, uint32_t index) {
  return &self->chunks[index / TN_NODES_PER_CHUNK][index % TN_NODES_PER_CHUNK];
}

static inline uint64_t tn_call_node_get_edge(const TnCallNode *caller, uint32_t method) {
  return ((uint64_t)caller->index + 1) << 32 | method;
}

static inline void tn_call_node_mark(const TnCallNode *self) {
  atomic_store_explicit(&self->tree->cards[self->index / TN_NODES_PER_CARD], 1,
                        memory_order_release);
}

/* For a method that is not among the edges yet. NULL if there is no memory. */
TnCallNode *tn_call_tree_add_callee(TnCallTree *self, TnCallNode *caller, uint32_t method);

/* With the lock: gives the current node the time up to `now_ticks`, if `counts`. */
void tn_call_tree_settle(TnCallTree *self, int64_t now_ticks, bool counts);
