/* What instrumented methods call. To the runtime a probe is part of the method: no collection can
 * start until it returns, so it may read objects, and must never wait for one.
 *
 * Entering returns the caller's node, which the method keeps and hands back when it leaves. */
#pragma once

#include "profiler/calls/tree.h"
#include "profiler/core/clr.h"

/* Measures the probes' cost, and leaves calls switched on. */
void tn_probes_init(uint32_t recording, bool traces);

typedef void TnLeaveProbe(TnCallNode *caller);

TnCallNode *tn_probe_enter(uint32_t method);
TnLeaveProbe tn_probe_leave;

/* Keeps what this thread does meanwhile out of the program's times. NULL if it has no calls. */
typedef TnCallNode *TnCallPause;
TnCallPause tn_probes_pause(void);
void tn_probes_resume(TnCallPause pause);

/* NULL until the thread has entered a method, unless `creates`; and when calls are absent. */
TnCallTree *tn_probes_get_tree(bool creates);
bool tn_probes_are_tracing(void);

/* trace.c: these also write an event if calls are traced, with the values added before. */
TnCallNode *tn_probe_enter_traced(uint32_t method);
TnLeaveProbe tn_probe_leave_traced, tn_probe_unwind;
void tn_probes_leave_as(TnCallNode *caller, TnCallEvent event);
void tn_probe_add_integer(int64_t value);
void tn_probe_add_real(double value);
void tn_probe_add_string(TnObject string);

/* unguarded.c: for methods that make tail calls. They cannot have a fault handler, so they are
 * unwound from the runtime's callbacks. */
TnCallNode *tn_probe_enter_unguarded(uint32_t method, TnToken token);
TnLeaveProbe tn_probe_leave_unguarded, tn_probe_tail_call;
TnResult tn_probes_on_unwind_start(void *self, TnFunctionId function);
TnResult tn_probes_on_unwind_end(void *self);
TnResult tn_probes_on_catch(void *self, TnFunctionId function);
