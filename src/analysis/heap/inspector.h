/* What the inspections share. */
#pragma once

#include "analysis/heap/heap.h"

typedef struct {
  const TnQuery *query;
  const TnHeap *heap; /* with all its parts; NULL if the recording has no snapshot */
  guint64 min_bytes;  /* less is not worth a finding */
  TnTable *table;
  GPtrArray *texts;
  guint64 *leaked; /* by object: only an event or a timer keeps it, so its waste is no finding */
} TnInspector;

/* Only `kind`, `title`, `detail` and `opens` are required. */
typedef struct {
  const char *kind, *title, *detail;
  guint64 bytes;
  const char *holder, *allocated_by; /* a sentence about the latter is added to `detail` */
  const char *opens;
  /* The evidence. */
  const char *type;
  guint64 address;
  gint64 min_allocated_size; /* if set, it is among the allocations and not in the snapshot */
} TnFinding;

void tn_inspector_report(TnInspector *self, const TnFinding *finding);

/* All of these texts last as long as the inspector. */
const char *tn_inspector_keep(TnInspector *self, char *text);
const char *tn_inspector_printf(TnInspector *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *tn_inspector_count(TnInspector *self, guint64 count);
const char *tn_inspector_bytes(TnInspector *self, guint64 bytes);
const char *tn_inspector_shorten(TnInspector *self, const char *type);

typedef struct {
  const char *name;     /* the most telling field on the root path, or else the root */
  const char *sentence; /* "It is held by ..." */
  const TnHeapRoot *root;
  const char *short_name; /* for titles, which leave out namespaces */
  gboolean is_direct;     /* `name` is a field that refers to the object itself */
} TnHolder;

TnHolder tn_inspector_find_holder(TnInspector *self, guint32 object);
/* The field that refers to `object` on its root path, without namespaces; NULL if it is none. */
const char *tn_inspector_find_field(TnInspector *self, guint32 object);

/* Events, timers, collections, other large holders, the finalizer queue and load contexts. */
void tn_inspect_holders(TnInspector *inspector);
/* Duplicate strings, mostly empty arrays and pinning. */
gboolean tn_inspect_waste(TnInspector *self, GError **error);
gboolean tn_inspect_growth(TnInspector *self, GError **error);
gboolean tn_inspect_large_object_churn(TnInspector *self, GError **error);
