/* The selected stacks as other profilers see them: a list of frames and one weight each. */
#pragma once

#include "analysis/facts.h"

#define TN_STACK_CONTENTS                                                                          \
  (TN_CONTENTS_ANY_ALLOCATIONS | TN_CONTENTS_SNAPSHOTS | TN_CONTENTS_CALLS |                       \
   TN_CONTENTS_CPU_SAMPLES)

typedef enum { TN_UNIT_BYTES, TN_UNIT_COUNT, TN_UNIT_NANOSECONDS } TnUnit;

typedef struct {
  TnStackId stack;
  TnTypeId type;
  TnWeight weight;
} TnWeightedStack;

typedef struct {
  const TnNames *names;
  const TnMeasureInfo *measure;
  TnUnit amount_unit; /* TN_UNIT_COUNT if the measure has no amount */
  TnUnit unit;        /* the one that the "weight" option chose */
  GArray *stacks;
  GPtrArray *frame_names; /* each once; a type is a frame too, below the method that allocated it */
  guint32 *frame_of_function;
  guint32 *frame_of_type;
  char *title; /* says if the data is an estimate or incomplete */
} TnWeightedStacks;

TnWeightedStacks *tn_weighted_stacks_new(const TnQuery *query, GError **error);
void tn_weighted_stacks_free(TnWeightedStacks *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnWeightedStacks, tn_weighted_stacks_free)

guint64 tn_weighted_stacks_get_weight(const TnWeightedStacks *self, guint index);
/* Fills `frames` with guint32 indexes into `frame_names`, innermost first; there is at least one.
 */
void tn_weighted_stacks_get_frames(const TnWeightedStacks *self, guint index, GArray *frames);
