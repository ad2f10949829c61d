/* Where the selected objects lie, in a snapshot or at the end of the selected time. */
#pragma once

#include "analysis/facts.h"
#include "analysis/population/address-map.h"

#define TN_N_HEAP_PARTS (TN_GENERATION_UNKNOWN + 1)

typedef struct {
  guint64 address;
  TnSiteId site;
  TnTick tick;
} TnLaidObject;

/* The objects of one generation. */
typedef struct {
  GArray *objects; /* of TnLaidObject, by address */
  GArray *weights; /* for a sample, the TnWeight that each object stands for; otherwise NULL */
  GArray *map;
  TnWeight total;
} TnHeapPart;

static inline const TnLaidObject *tn_heap_part_get_object(const TnHeapPart *self, guint index) {
  return &g_array_index(self->objects, TnLaidObject, index);
}

typedef struct {
  TnMeasure measure;
  const TnNames *names;
  const TnOutline *outline;
  gint64 now_ns;
  TnHeapPart parts[TN_N_HEAP_PARTS];
  TnWeight *by_type; /* by group */
  TnWeight total;
} TnHeapLayout;

/* How far the object reaches: its size or, in a sample, the bytes that it stands for. */
guint64 tn_heap_layout_get_extent(const TnHeapLayout *self, const TnHeapPart *part, guint index);
/* TN_UNKNOWN if its allocation was not seen. */
gint64 tn_heap_layout_get_age_ns(const TnHeapLayout *self, const TnLaidObject *object);

/* A row for each stretch of a generation, or for each object. The table keeps the layout. */
TnTable *tn_heap_layout_new_table(const TnQuery *query, TnMeasure measure, gboolean lists_objects,
                                  GError **error);
const TnHeapLayout *tn_heap_layout_from_table(const TnTable *table);
