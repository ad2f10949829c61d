/* Adds up what lies in parts of the dominator tree, for the inspections that blame a holder. */
#pragma once

#include "analysis/heap/allocators.h"
#include "analysis/heap/heap.h"

/* What a type's name says about it. */
typedef enum {
  TN_ROLE_COLLECTION = 1 << 0, /* or a part of one, or an array */
  TN_ROLE_DELEGATE = 1 << 1,
  TN_ROLE_TIMER_PART = 1 << 2,
  TN_ROLE_TIMER = 1 << 3, /* the one object that every running timer has */
  TN_ROLE_OBJECT_ARRAY = 1 << 4,
  TN_ROLE_LOADER_ALLOCATOR = 1 << 5,
  TN_ROLE_RUNTIME_EVENTS = 1 << 6,
  TN_ROLE_FRAMEWORK = 1 << 7,
} TnRole;

typedef struct {
  guint64 objects, bytes;
} TnAmount;

typedef struct {
  const TnHeap *heap;
  guint8 *roles;    /* by type */
  guint64 *claimed; /* by place: an earlier finding accounts for it */

  /* Of the subtrees added since the last reset; all count selected objects only. */
  TnAmount all;
  guint64 claimed_bytes;
  TnTypeId item_type; /* that retains most, of the first objects past the containers; may be 0 */
  TnAmount items;     /* those of `item_type`, with what they retain */
  guint64 largest_item_bytes; /* of any item but the containers' own storage, selected or not */

  /* Private. */
  TnAmount *by_type;
  GArray *used_types;
  TnAllocators *allocators;
  guint32 group;
} TnHoldings;

void tn_holdings_init(TnHoldings *self, const TnHeap *heap);
void tn_holdings_clear(TnHoldings *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnHoldings, tn_holdings_clear)

/* 0 for a root. */
static inline TnRole tn_holdings_get_role(const TnHoldings *self, guint32 node) {
  const TnHeapGraph *graph = self->heap->graph;
  return tn_heap_graph_is_object(graph, node) ? self->roles[tn_heap_graph_get_type(graph, node)]
                                              : 0;
}

void tn_holdings_reset(TnHoldings *self);
/* Objects with one of `containers` as their role, or of the top's own type, are looked through. */
void tn_holdings_add(TnHoldings *self, guint32 top, TnRole containers);
void tn_holdings_claim(TnHoldings *self, guint32 place);
const char *tn_holdings_get_allocator(const TnHoldings *self);
