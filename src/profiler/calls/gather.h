/* Sends what has changed in every thread's call tree to the journal. */
#pragma once

#include "journal/control.h"
#include "profiler/calls/tree.h"

/* A TnCallState. */
extern atomic_int tn_calls_state;

static inline TnCallState tn_calls_get_state(void) {
  return (TnCallState)TN_PEEK(tn_calls_state);
}

/* Paths are followed while calls are off, so that they are whole afterwards. Once absent, calls
 * stay so. */
void tn_calls_switch(TnCallState state);

/* These lock the output for themselves. Removing a tree sends the last of it, and frees it. */
void tn_calls_add_tree(TnCallTree *tree);
void tn_calls_remove_tree(TnCallTree *tree);

/* With the output locked. The second does nothing if the last gathering was too recent. */
void tn_calls_gather(void);
void tn_calls_gather_if_due(void);
