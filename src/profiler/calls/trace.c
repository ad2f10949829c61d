/* Each event is timed and queued under the output's lock, so those of all threads are in order, and
 * a full queue makes the program wait. */
#include "profiler/calls/probes.h"
#include "profiler/core/output.h"

#include <string.h>

enum { MAX_STRING_CHARS = 4096 };

static void write_event(TnCallTree *tree, TnCallEvent event) {
  if (tn_probes_are_tracing()) {
    uint32_t method = TN_PEEK(tree->current)->method;
    TnCallPause pause = tn_probes_pause();
    tn_output_lock();
    if (tn_probes_are_tracing())
      tn_output_write_locked(
          TN_RECORD_CALL_EVENT,
          TN_NUMBERS(tn_output_get_time_ns(), tree->thread_id, event, tree->traced_depth, method),
          tn_buffer_get_bytes(&tree->values), tree->values.length);
    tn_output_unlock();
    tn_probes_resume(pause);
  }
  tree->values.length = 0;
}

TnCallNode *tn_probe_enter_traced(uint32_t method) {
  TnCallNode *caller = tn_probe_enter(method);
  if (caller != NULL) {
    write_event(caller->tree, TN_CALL_ENTER);
    caller->tree->traced_depth++;
  }
  return caller;
}

void tn_probes_leave_as(TnCallNode *caller, TnCallEvent event) {
  if (caller != NULL) {
    caller->tree->traced_depth--;
    write_event(caller->tree, event);
  }
  tn_probe_leave(caller);
}

void tn_probe_leave_traced(TnCallNode *caller) {
  tn_probes_leave_as(caller, TN_CALL_LEAVE);
}

void tn_probe_unwind(TnCallNode *caller) {
  tn_probes_leave_as(caller, TN_CALL_UNWIND);
}

/* Values are kept even while calls are off, or a switch could leave an event with half of them. */
void tn_probe_add_integer(int64_t value) {
  TnCallTree *tree = tn_probes_get_tree(true);
  if (tree != NULL)
    tn_buffer_put_number(&tree->values, tn_journal_fold_sign(value));
}

void tn_probe_add_real(double value) {
  int64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  tn_probe_add_integer(bits);
}

void tn_probe_add_string(TnObject string) {
  tn_probe_add_integer(string != NULL ? (int64_t)tn_object_get_length(string) : -1);
  TnCallTree *tree = tn_probes_get_tree(false);
  if (tree == NULL || string == NULL)
    return;
  uint32_t length = tn_object_get_length(string);
  TnBuffer text = {0};
  tn_buffer_append_utf16(&text, tn_string_get_chars(string),
                         length < MAX_STRING_CHARS ? length : MAX_STRING_CHARS);
  if (length > MAX_STRING_CHARS)
    tn_buffer_append_string(&text, "…");
  tn_buffer_move_text(&tree->values, &text);
  tn_buffer_free(&text);
}
