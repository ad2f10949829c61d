#include "profiler/calls/probes.h"

typedef struct {
  TnCallNode *caller, *node;
  TnToken token;
  bool is_unwinding;
} Frame;

static Frame *get_top(const TnCallTree *tree) {
  const TnBuffer *frames = tree != NULL ? &tree->unguarded_frames : NULL;
  return frames != NULL && frames->length > 0 ? (Frame *)(frames->data + frames->length) - 1 : NULL;
}

TnCallNode *tn_probe_enter_unguarded(uint32_t method, TnToken token) {
  TnCallNode *caller = tn_probe_enter_traced(method);
  if (caller != NULL) {
    Frame frame = {caller, TN_PEEK(caller->tree->current), token};
    tn_buffer_append(&caller->tree->unguarded_frames, &frame, sizeof frame);
  }
  return caller;
}

static void leave_as(TnCallNode *caller, TnCallEvent event) {
  if (caller == NULL)
    return;
  const Frame *top = get_top(caller->tree);
  if (top != NULL && top->caller == caller) {
    caller->tree->unguarded_frames.length -= sizeof *top;
    tn_probes_leave_as(caller, event);
  }
  caller->tree->values.length = 0;
}

void tn_probe_leave_unguarded(TnCallNode *caller) {
  leave_as(caller, TN_CALL_LEAVE);
}

void tn_probe_tail_call(TnCallNode *caller) {
  leave_as(caller, TN_CALL_TAIL_CALL);
}

/* The innermost counted frame, if it is unguarded. */
static Frame *get_current(void) {
  TnCallTree *tree = tn_probes_get_tree(false);
  Frame *top = get_top(tree);
  return top != NULL && top->node == TN_PEEK(tree->current) ? top : NULL;
}

static void set_unwinding(TnFunctionId function, bool is_unwinding) {
  Frame *frame = get_current();
  TnToken token = 0;
  if (frame != NULL && TN_CALL(tn_clr, get_function_token, function, NULL, NULL, &token) >= 0 &&
      token == frame->token)
    frame->is_unwinding = is_unwinding;
}

TnResult tn_probes_on_unwind_start(void *self, TnFunctionId function) {
  set_unwinding(function, true);
  return TN_S_OK;
}

/* The runtime starts on the frame that catches too, but never ends it. */
TnResult tn_probes_on_catch(void *self, TnFunctionId function) {
  set_unwinding(function, false);
  return TN_S_OK;
}

TnResult tn_probes_on_unwind_end(void *self) {
  const Frame *frame = get_current();
  if (frame != NULL && frame->is_unwinding)
    leave_as(frame->caller, TN_CALL_UNWIND);
  return TN_S_OK;
}
