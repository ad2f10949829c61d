#include "readers/text-reports/call-pairs.h"

#define MAX_DEPTH 1024

typedef struct {
  TnFunctionId caller;
  guint64 weight; /* not yet part of any stack */
} Call;

typedef struct {
  guint64 own_weight;
  GArray *calls; /* to it; those used up are removed */
  gboolean is_on_path;
} Function;

struct TnCallPairs {
  TnModel *model;
  GArray *functions; /* by id */
};

static void clear_function(gpointer data) {
  g_clear_pointer(&((Function *)data)->calls, g_array_unref);
}

TnCallPairs *tn_call_pairs_new(TnModel *model) {
  TnCallPairs *self = g_new(TnCallPairs, 1);
  *self = (TnCallPairs){model, g_array_new(FALSE, TRUE, sizeof(Function))};
  g_array_set_clear_func(self->functions, clear_function);
  return self;
}

void tn_call_pairs_free(TnCallPairs *self) {
  g_array_unref(self->functions);
  g_free(self);
}

static Function *get_function(TnCallPairs *self, TnFunctionId id) {
  if (id >= self->functions->len)
    g_array_set_size(self->functions, id + 1);
  return &g_array_index(self->functions, Function, id);
}

void tn_call_pairs_add_function(TnCallPairs *self, TnFunctionId function, guint64 own_weight) {
  get_function(self, function)->own_weight += own_weight;
}

void tn_call_pairs_add_call(TnCallPairs *self, TnFunctionId caller, TnFunctionId callee,
                            guint64 weight) {
  get_function(self, caller);
  Function *function = get_function(self, callee);
  if (weight == 0 || caller == callee)
    return;
  if (function->calls == NULL)
    function->calls = g_array_new(FALSE, FALSE, sizeof(Call));
  g_array_append_val(function->calls, ((Call){caller, weight}));
}

static Call *find_call(TnCallPairs *self, Function *function) {
  for (guint i = function->calls != NULL ? function->calls->len : 0; i-- > 0;) {
    Call *call = &g_array_index(function->calls, Call, i);
    if (call->weight == 0)
      g_array_remove_index_fast(function->calls, i);
    else if (!get_function(self, call->caller)->is_on_path)
      return call;
  }
  return NULL;
}

/* Climbs through callers that have weight left. That uses up the function or one of the calls. */
static void take_stack(TnCallPairs *self, TnFunctionId leaf, TnStackVisit visit, gpointer data) {
  Call *calls[MAX_DEPTH];
  guint depth = 0;
  Function *own = get_function(self, leaf), *function = own;
  guint64 weight = own->own_weight;
  own->is_on_path = TRUE;
  for (; depth < MAX_DEPTH && (calls[depth] = find_call(self, function)) != NULL; depth++) {
    weight = MIN(weight, calls[depth]->weight);
    function = get_function(self, calls[depth]->caller);
    function->is_on_path = TRUE;
  }
  TnStackId stack = 0;
  while (depth-- > 0) {
    calls[depth]->weight -= weight;
    get_function(self, calls[depth]->caller)->is_on_path = FALSE;
    stack = tn_model_intern_stack(self->model, stack, calls[depth]->caller);
  }
  own->is_on_path = FALSE;
  own->own_weight -= weight;
  visit(tn_model_intern_stack(self->model, stack, leaf), weight, data);
}

void tn_call_pairs_visit_stacks(TnCallPairs *self, TnStackVisit visit, gpointer data) {
  for (TnFunctionId id = 0; id < self->functions->len; id++)
    while (get_function(self, id)->own_weight > 0)
      take_stack(self, id, visit, data);
}
