/* A caller/callee summary gives only each function's own weight and what each caller passed on to
 * it. This finds stacks that add up to those; the program's real ones cannot be known. */
#pragma once

#include "model/model.h"

typedef struct TnCallPairs TnCallPairs;
typedef void (*TnStackVisit)(TnStackId stack, guint64 weight, gpointer data);

TnCallPairs *tn_call_pairs_new(TnModel *model);
void tn_call_pairs_free(TnCallPairs *self);

void tn_call_pairs_add_function(TnCallPairs *self, TnFunctionId function, guint64 own_weight);
/* `weight` is the callee's, with all that it called, when `caller` called it. */
void tn_call_pairs_add_call(TnCallPairs *self, TnFunctionId caller, TnFunctionId callee,
                            guint64 weight);
void tn_call_pairs_visit_stacks(TnCallPairs *self, TnStackVisit visit, gpointer data);
