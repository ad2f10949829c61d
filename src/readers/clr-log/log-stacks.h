/* The stacks of a log. One reaches the model when it is first used, since only its use tells
 * whether the numbers of an `s` begin with a type and a size. */
#pragma once

#include "readers/clr-log/log-names.h"
#include "readers/clr-log/sparse-array.h"

#define TN_LOG_MIN_FOLLOWED_BYTES 12
#define TN_LOG_MAX_OBJECT_BYTES ((guint64)1 << 40)

typedef struct {
  /* Set on first use. */
  TnSiteId allocation_site;
  TnSiteId call_site;
  guint64 size_bytes;
  guint32 type;
  guint32 frames;       /* a node */
  guint32 typed_frames; /* the node if the stack is taken to have a type and a size */
  guint8 defined;
  guint8 has_type;
} TnLogStack;

typedef struct {
  TnLogDamage *damage;
  TnLogNames *names;
  TnSparseArray stacks;
  TnSparseArray followed_sites; /* TnSiteId: all that most allocations need, in little cache */
  guint64 largest_id;
  GArray *nodes;
  GArray *unresolved;
} TnLogStacks;

void tn_log_stacks_init(TnLogStacks *self, TnLogDamage *damage, TnLogNames *names);
void tn_log_stacks_clear(TnLogStacks *self);

/* From an `n` or an `s`. */
void tn_log_stacks_define(TnLogStacks *self, const TnLogRecord *record);

/* An id that is not defined is reported as damage, and gives the empty stack. */
TnStackId tn_log_stacks_get_frames(TnLogStacks *self, guint64 id);

/* These set the stack's site, or report damage and return NULL. */
const TnLogStack *tn_log_stacks_prepare_allocation(TnLogStacks *self, guint64 id);
const TnLogStack *tn_log_stacks_prepare_call(TnLogStacks *self, guint64 id);

static inline const TnLogStack *tn_log_stacks_get_allocation(TnLogStacks *self, guint64 id) {
  const TnLogStack *stack = tn_sparse_array_find(&self->stacks, id);
  return G_LIKELY(stack != NULL && stack->allocation_site != 0)
             ? stack
             : tn_log_stacks_prepare_allocation(self, id);
}

/* 0 unless the stack has been prepared for allocation, and its objects are followed. */
static inline TnSiteId tn_log_stacks_find_followed_site(const TnLogStacks *self, guint64 id) {
  const TnSiteId *site = tn_sparse_array_find(&self->followed_sites, id);
  return site != NULL ? *site : 0;
}

static inline const TnLogStack *tn_log_stacks_get_call(TnLogStacks *self, guint64 id) {
  const TnLogStack *stack = tn_sparse_array_find(&self->stacks, id);
  return G_LIKELY(stack != NULL && stack->call_site != 0) ? stack
                                                          : tn_log_stacks_prepare_call(self, id);
}
