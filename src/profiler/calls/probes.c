#include "profiler/calls/probes.h"

#include "profiler/calls/gather.h"
#include "profiler/core/clock.h"
#include "profiler/core/thread.h"

#define RARE __attribute__((noinline, cold))

enum {
  /* The processor's speed drifts, so a busy thread measures the probes again now and then. */
  CALLS_BETWEEN_TRIALS = 1 << 14,
  CALLS_PER_TRIAL = 64,
  FIRST_TRIALS = 32,
  TRIALS_AVERAGED = 4,
  TRIAL_METHOD = INT32_MAX,
  MAX_CACHED_NODES = 1024,
};

static _Thread_local TnCallTree *own_tree;

static struct {
  uint32_t recording;
  bool traces;
  TnProbeCost first_cost;
} probes;

static inline void set_current(TnCallTree *tree, TnCallNode *node) {
  atomic_store_explicit(&tree->current, node, memory_order_release);
}

static void end_thread(void) {
  if (own_tree != NULL)
    tn_calls_remove_tree(own_tree);
  own_tree = NULL;
}

/* The thread's other state has the journal name it, and tells us when it ends. */
RARE static TnCallTree *create_tree(void) {
  TnThread *thread =
      tn_calls_get_state() != TN_CALLS_ABSENT ? tn_thread_get(probes.recording) : NULL;
  if (thread == NULL)
    return NULL;
  thread->on_end = end_thread;
  own_tree = tn_call_tree_new();
  if (own_tree != NULL) {
    own_tree->cost = probes.first_cost;
    tn_calls_add_tree(own_tree);
  }
  return own_tree;
}

TnCallTree *tn_probes_get_tree(bool creates) {
  return tn_calls_get_state() == TN_CALLS_ABSENT ? NULL
         : own_tree == NULL && creates           ? create_tree()
                                                 : own_tree;
}

bool tn_probes_are_tracing(void) {
  return probes.traces && tn_calls_get_state() == TN_CALLS_ON;
}

RARE static void end_long_interval(TnCallTree *tree, int64_t now_ticks) {
  tn_lock(&tree->lock);
  tn_call_tree_settle(tree, now_ticks, true);
  TN_POKE(tree->last_ticks, tn_clock_read_ticks());
  tn_unlock(&tree->lock);
}

static inline void end_interval(TnCallTree *tree, TnCallNode *node, int64_t cost) {
  int64_t now_ticks = tn_clock_read_ticks();
  int64_t ticks = now_ticks - TN_PEEK(tree->last_ticks);
  if (__builtin_expect((uint64_t)ticks > TN_LONG_INTERVAL_TICKS, false)) {
    end_long_interval(tree, now_ticks);
    return;
  }
  TN_POKE(tree->last_ticks, now_ticks);
  TN_POKE(node->time, TN_PEEK(node->time) + ticks * TN_TICK_PARTS - cost);
  tn_call_node_mark(node);
}

TnCallPause tn_probes_pause(void) {
  TnCallTree *tree = tn_probes_get_tree(false);
  if (tree == NULL)
    return NULL;
  TnCallNode *node = TN_PEEK(tree->current);
  if (tn_calls_get_state() == TN_CALLS_ON)
    end_interval(tree, node, tree->cost.entry);
  set_current(tree, &tree->idle);
  return node;
}

void tn_probes_resume(TnCallPause pause) {
  if (pause == NULL)
    return;
  if (tn_calls_get_state() == TN_CALLS_ON)
    end_interval(pause->tree, &pause->tree->idle, 0);
  set_current(pause->tree, pause);
}

/* Stands for an empty instrumented method. */
__attribute__((noinline)) static void make_trial_call(void) {
  static TnCallNode *(*volatile enter)(uint32_t) = tn_probe_enter;
  static TnLeaveProbe *volatile leave = tn_probe_leave;
  leave(enter(TRIAL_METHOD));
  __asm__ volatile(""); /* Keeps that from being a tail call. */
}

/* While paused. The first call only warms up. */
static TnProbeCost run_trial(TnCallTree *tree) {
  TnProbeCost cost = tree->cost;
  tree->cost = (TnProbeCost){0};
  tree->idle.last_callee = &tree->idle_callee;
  tree->idle_callee.method = TRIAL_METHOD;
  TN_POKE(tree->idle_callee.count, 0);
  make_trial_call();
  TN_POKE(tree->idle.time, 0);
  TN_POKE(tree->idle_callee.time, 0);
  for (int i = 0; i < CALLS_PER_TRIAL; i++)
    make_trial_call();
  tree->cost = cost;
  return (TnProbeCost){TN_PEEK(tree->idle.time) / CALLS_PER_TRIAL,
                       TN_PEEK(tree->idle_callee.time) / CALLS_PER_TRIAL};
}

/* A trial that took twice as long as expected, or half, was disturbed. */
static void learn(int64_t *cost, int64_t trial) {
  if (trial < 2 * *cost && 2 * trial > *cost)
    *cost += (trial - *cost) / TRIALS_AVERAGED;
}

RARE static void measure_again(TnCallTree *tree) {
  TnCallPause pause = tn_probes_pause();
  TnProbeCost trial = run_trial(tree);
  learn(&tree->cost.entry, trial.entry);
  learn(&tree->cost.exit, trial.exit);
  tn_probes_resume(pause);
}

void tn_probes_init(uint32_t recording, bool traces) {
  probes.recording = recording;
  probes.traces = traces;
  tn_clock_init();
  own_tree = tn_call_tree_new();
  if (own_tree == NULL)
    return;
  tn_calls_state = TN_CALLS_ON;
  tn_probes_pause();
  TnProbeCost *best = &probes.first_cost;
  for (int i = 0; i < FIRST_TRIALS; i++) {
    TnProbeCost trial = run_trial(own_tree);
    if (i == 0 || trial.entry + trial.exit < best->entry + best->exit)
      *best = trial;
  }
  tn_call_tree_free(own_tree);
  own_tree = NULL;
}

RARE static TnCallNode *add_callee(TnCallTree *tree, TnCallNode *caller, uint32_t method) {
  set_current(tree, &tree->idle);
  TnCallNode *callee = tn_call_tree_add_callee(tree, caller, method);
  tn_probes_resume(caller);
  return callee;
}

/* A look into a large table takes any time, so the next interval starts after it. */
__attribute__((noinline)) static TnCallNode *look_up_callee(TnCallTree *tree, TnCallNode *caller,
                                                            uint32_t method) {
  TnCallNode *callee =
      (TnCallNode *)tn_map_get(&tree->edges, tn_call_node_get_edge(caller, method));
  if (callee == NULL)
    return add_callee(tree, caller, method);
  if (tree->node_count > MAX_CACHED_NODES && tn_calls_get_state() == TN_CALLS_ON)
    TN_POKE(tree->last_ticks, tn_clock_read_ticks_in_order());
  return callee;
}

static inline TnCallNode *find_callee(TnCallTree *tree, TnCallNode *caller, uint32_t method) {
  TnCallNode *last = caller->last_callee;
  if (last->method == method)
    return last;
  TnCallNode *callee = last->follower;
  if (callee->method != method || callee->parent != caller->index) {
    callee = look_up_callee(tree, caller, method);
    if (callee == NULL)
      return NULL;
    last->follower = callee;
  }
  return caller->last_callee = callee;
}

TnCallNode *tn_probe_enter(uint32_t method) {
  TnCallState state = tn_calls_get_state();
  TnCallTree *tree = own_tree;
  if (state == TN_CALLS_ABSENT || (tree == NULL && (tree = create_tree()) == NULL))
    return NULL;
  TnCallNode *caller = TN_PEEK(tree->current);
  if (state == TN_CALLS_ON)
    end_interval(tree, caller, tree->cost.entry);
  TnCallNode *callee = find_callee(tree, caller, method);
  if (callee == NULL)
    return NULL;
  set_current(tree, callee);
  if (state == TN_CALLS_ON) {
    uint32_t count = TN_PEEK(callee->count) + 1;
    TN_POKE(callee->count, count);
    tn_call_node_mark(callee);
    if (count % CALLS_BETWEEN_TRIALS == 0)
      measure_again(tree);
  }
  return caller;
}

void tn_probe_leave(TnCallNode *caller) {
  if (caller == NULL)
    return;
  TnCallTree *tree = caller->tree;
  if (tn_calls_get_state() == TN_CALLS_ON)
    end_interval(tree, TN_PEEK(tree->current), tree->cost.exit);
  set_current(tree, caller);
}
