#include "profiler/calls/gather.h"

#include "profiler/core/clock.h"
#include "profiler/core/output.h"

enum {
  RECORD_SIZE = 64 << 10,
  MIN_GAP_NS = 20000000,
  MAX_GAP_NS = 1000000000,
  GAP_PER_ENTRY_NS = 2000, /* so a tree of which much changes is sent less often */
};

atomic_int tn_calls_state;

/* Guarded by the output's lock. */
static struct {
  TnCallTree *first_tree;
  TnBuffer entries;
  uint32_t last_index;
  uint64_t entry_count;
  uint64_t due_ns;
} gathering;

static void write_entries(TnRecordKind kind, const TnCallTree *tree, size_t min_size) {
  if (gathering.entries.length < min_size)
    return;
  tn_output_write_locked(kind, TN_NUMBERS(tree->thread_id), gathering.entries.data,
                         gathering.entries.length);
  gathering.entries.length = gathering.last_index = 0;
}

static void send_new_paths(TnCallTree *tree) {
  for (; tree->sent_node_count < tree->node_count; tree->sent_node_count++) {
    const TnCallNode *node = tn_call_tree_get_node(tree, tree->sent_node_count);
    tn_buffer_put_number(&gathering.entries, node->index - node->parent);
    tn_buffer_put_number(&gathering.entries, node->method);
    write_entries(TN_RECORD_CALL_PATHS, tree, RECORD_SIZE);
  }
  write_entries(TN_RECORD_CALL_PATHS, tree, 1);
}

/* With the probes' cost taken off, a time can fall. It is then made good from later intervals. */
static void send_node(TnCallNode *node, double ns_per_part) {
  uint32_t count = TN_PEEK(node->count) - node->sent_count;
  int64_t running = TN_PEEK(node->time) - node->sent_time;
  running = running > 0 ? running : 0;
  if (node->index == 0 || (count == 0 && running == 0 && node->blocked_time == 0))
    return;
  TnBuffer *out = &gathering.entries;
  bool has_waited = node->blocked_time > 0;
  tn_buffer_put_number(out, (uint64_t)(node->index - gathering.last_index) << 1 | has_waited);
  tn_buffer_put_number(out, count);
  tn_buffer_put_number(out, (uint64_t)((double)running * ns_per_part));
  if (has_waited) {
    tn_buffer_put_number(out, node->waits);
    tn_buffer_put_number(out, (uint64_t)((double)node->blocked_time * ns_per_part));
  }
  node->sent_count += count;
  node->sent_time += running;
  node->blocked_time = node->waits = 0;
  gathering.last_index = node->index;
  gathering.entry_count++;
}

static void gather_tree(TnCallTree *tree) {
  double ns_per_part = 1 / (tn_clock_get_ticks_per_ns() * TN_TICK_PARTS);
  tn_lock(&tree->lock);
  int64_t now_ticks = tn_clock_read_ticks();
  if (tn_calls_get_state() == TN_CALLS_ON && tree->current->index != 0 &&
      now_ticks - TN_PEEK(tree->last_ticks) > TN_LONG_INTERVAL_TICKS)
    tn_call_tree_settle(tree, now_ticks, true);
  send_new_paths(tree);
  for (uint32_t first = 0; first < tree->node_count; first += TN_NODES_PER_CARD) {
    atomic_uchar *card = &tree->cards[first / TN_NODES_PER_CARD];
    if (!TN_PEEK(*card) || !atomic_exchange(card, 0))
      continue;
    for (uint32_t i = first; i < first + TN_NODES_PER_CARD && i < tree->node_count; i++)
      send_node(tn_call_tree_get_node(tree, i), ns_per_part);
    write_entries(TN_RECORD_CALLS, tree, RECORD_SIZE);
  }
  write_entries(TN_RECORD_CALLS, tree, 1);
  tn_unlock(&tree->lock);
}

void tn_calls_gather(void) {
  if (tn_calls_get_state() == TN_CALLS_ABSENT)
    return;
  tn_clock_refine();
  gathering.entry_count = 0;
  for (TnCallTree *tree = gathering.first_tree; tree != NULL; tree = tree->next)
    gather_tree(tree);
  uint64_t gap_ns = MIN_GAP_NS + gathering.entry_count * GAP_PER_ENTRY_NS;
  gathering.due_ns = tn_output_get_time_ns() + (gap_ns < MAX_GAP_NS ? gap_ns : MAX_GAP_NS);
}

void tn_calls_gather_if_due(void) {
  if (tn_output_get_time_ns() >= gathering.due_ns)
    tn_calls_gather();
}

static void restart_clocks(void) {
  for (TnCallTree *tree = gathering.first_tree; tree != NULL; tree = tree->next) {
    tn_lock(&tree->lock);
    tn_call_tree_settle(tree, tn_clock_read_ticks(), false);
    tn_unlock(&tree->lock);
  }
}

void tn_calls_switch(TnCallState state) {
  tn_output_lock();
  TnCallState old = tn_calls_get_state();
  if (old != TN_CALLS_ABSENT && old != state) {
    tn_calls_gather();
    if (state == TN_CALLS_ON)
      restart_clocks();
    tn_calls_state = state;
    if (state != TN_CALLS_ABSENT)
      tn_output_write_locked(TN_RECORD_CALL_SWITCH,
                             TN_NUMBERS(tn_output_get_time_ns(), state == TN_CALLS_ON), NULL, 0);
  }
  tn_output_unlock();
}

void tn_calls_add_tree(TnCallTree *tree) {
  tn_output_lock();
  tree->next = gathering.first_tree;
  if (tree->next != NULL)
    tree->next->previous = tree;
  gathering.first_tree = tree;
  tn_output_unlock();
}

void tn_calls_remove_tree(TnCallTree *tree) {
  tn_output_lock();
  if (tn_calls_get_state() != TN_CALLS_ABSENT) {
    gather_tree(tree);
    tn_output_write_locked(TN_RECORD_CALL_THREAD_END, TN_NUMBERS(tree->thread_id), NULL, 0);
  }
  *(tree->previous != NULL ? &tree->previous->next : &gathering.first_tree) = tree->next;
  if (tree->next != NULL)
    tree->next->previous = tree->previous;
  tn_output_unlock();
  tn_call_tree_free(tree);
}
