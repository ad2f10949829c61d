/* A hash table from two ids to one, for millions of entries. Unlike TnInterner, it lets the caller
 * choose the value and keeps the key in the slot: a look-up takes one cache miss and not two, but
 * keys cannot be listed. */
#pragma once

#include <glib.h>

/* Starts zeroed. */
typedef struct {
  struct TnPairSlot *slots;
  gsize capacity, size;
} TnPairMap;

void tn_pair_map_clear(TnPairMap *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnPairMap, tn_pair_map_clear)

/* The pair's id. A new pair gets `new_id`, which is below G_MAXUINT32. */
guint32 tn_pair_map_intern(TnPairMap *self, guint32 first, guint32 second, guint32 new_id);
