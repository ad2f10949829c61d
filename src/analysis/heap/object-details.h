/* What the graph leaves on disk, fetched for a few objects at once. */
#pragma once

#include "analysis/heap/heap.h"

typedef struct {
  gint64 retained_bytes; /* unknown unless the heap has its dominators */
  gint64 age_ns;
  TnGeneration generation;
  gint64 length, n_used; /* of an array */
  gint64 hash;           /* of a string */
} TnObjectDetail;

typedef struct TnObjectDetails TnObjectDetails;

TnObjectDetails *tn_object_details_new(const TnHeap *heap);
void tn_object_details_free(TnObjectDetails *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnObjectDetails, tn_object_details_free)

/* Name every node, then load, then get. Any gint64 may be TN_UNKNOWN. */
void tn_object_details_want(TnObjectDetails *self, guint32 node);
gboolean tn_object_details_load(TnObjectDetails *self, GError **error);
const TnObjectDetail *tn_object_details_get(const TnObjectDetails *self, guint32 node);

/* A string's text, or how full an array is; "" if there is nothing to say. */
char *tn_object_details_format_value(const TnObjectDetails *self, guint32 node);

/* The start of a string's text, on one line and in quotes; NULL if it was not recorded. */
char *tn_quote_string_value(TnRecording *recording, gint64 hash);
