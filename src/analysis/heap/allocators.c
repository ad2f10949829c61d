#include "analysis/heap/allocators.h"

#include "analysis/stacks/label.h"
#include "util/pair-map.h"

typedef struct {
  TnFunctionId function;
  guint64 bytes;
} Leader;

struct TnAllocators {
  const TnNames *names;
  TnFunctionId *methods; /* by stack; 0 until found */
  TnPairMap tallies;     /* from a group and a function to an index in `bytes` */
  GArray *bytes;
  GArray *leaders; /* by group */
};

TnAllocators *tn_allocators_new(const TnNames *names) {
  TnAllocators *self = g_new0(TnAllocators, 1);
  self->names = names;
  self->methods = g_new0(TnFunctionId, names->n_frames);
  self->bytes = g_array_new(FALSE, TRUE, sizeof(guint64));
  self->leaders = g_array_new(FALSE, TRUE, sizeof(Leader));
  return self;
}

void tn_allocators_free(TnAllocators *self) {
  g_free(self->methods);
  tn_pair_map_clear(&self->tallies);
  g_array_unref(self->bytes);
  g_array_unref(self->leaders);
  g_free(self);
}

typedef enum { NOT_OWN, OWN_CONSTRUCTOR, OWN_METHOD } Rating;

/* A method without a class was emitted, as dependency injection emits its factories. */
static Rating rate(const TnFunction *function) {
  if (function->class_length == 0 || tn_is_framework(function->name, function->module))
    return NOT_OWN;
  return g_str_has_suffix(function->name, ".ctor") ? OWN_CONSTRUCTOR : OWN_METHOD;
}

static TnFunctionId find_method(TnAllocators *self, TnStackId stack) {
  const TnNames *names = self->names;
  if (self->methods[stack] != 0)
    return self->methods[stack];
  self->methods[stack] = names->frames[stack].function;
  Rating best = NOT_OWN;
  for (TnStackId at = stack; at != 0 && best != OWN_METHOD; at = names->frames[at].parent) {
    Rating rating = rate(tn_names_get_function(names, at));
    if (rating > best)
      self->methods[stack] = names->frames[at].function;
    best = MAX(best, rating);
  }
  return self->methods[stack];
}

void tn_allocators_add(TnAllocators *self, guint32 group, TnStackId stack, guint64 bytes) {
  if (stack == 0)
    return;
  TnFunctionId function = find_method(self, stack);
  guint32 tally = tn_pair_map_intern(&self->tallies, group, function, self->bytes->len);
  if (tally == self->bytes->len)
    g_array_set_size(self->bytes, tally + 1);
  if (group >= self->leaders->len)
    g_array_set_size(self->leaders, group + 1);
  guint64 total = g_array_index(self->bytes, guint64, tally) += bytes;
  Leader *leader = &g_array_index(self->leaders, Leader, group);
  if (total > leader->bytes)
    *leader = (Leader){function, total};
}

static const char *get_name(const TnAllocators *self, TnFunctionId function) {
  return function != 0 ? self->names->functions[function].name : NULL;
}

const char *tn_allocators_get_leader(const TnAllocators *self, guint32 group) {
  return group < self->leaders->len
             ? get_name(self, g_array_index(self->leaders, Leader, group).function)
             : NULL;
}

const char *tn_allocators_get_method(TnAllocators *self, TnStackId stack) {
  return stack != 0 ? get_name(self, find_method(self, stack)) : NULL;
}
