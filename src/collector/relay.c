#include "collector/relay.h"

#include <unistd.h>

/* Returns our end, or -1. */
static int replace_with_pipe(int standard) {
  int ends[2];
  if (!tn_relay_make_pipe(ends))
    return -1;
  bool is_input = standard == STDIN_FILENO;
  bool replaced = dup2(ends[!is_input], standard) >= 0;
  close(ends[!is_input]);
  return replaced ? ends[is_input] : -1;
}

bool tn_relay_open(TnRelay *self) {
  self->link_input = tn_relay_duplicate(STDIN_FILENO);
  self->link_output = tn_relay_duplicate(STDOUT_FILENO);
  if (self->link_input < 0 || self->link_output < 0)
    return false;
  self->input = replace_with_pipe(STDIN_FILENO);
  self->outputs[0] = replace_with_pipe(STDOUT_FILENO);
  if (self->input < 0 || self->outputs[0] < 0)
    return false;
  self->outputs[1] = replace_with_pipe(STDERR_FILENO);
  return self->outputs[1] >= 0;
}
