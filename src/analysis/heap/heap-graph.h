/* A snapshot's objects and strong references, as flat arrays. The nodes are the objects, numbered
 * as in tn_table_objects; then one for each root; then the top, which points at the roots. A
 * dependent handle is an edge from its key to its value. Weak roots are left out. */
#pragma once

#include "analysis/heap/address-index.h"
#include "store/heap-tables.h"

#define TN_SLOT_DEPENDENT (TN_SLOT_UNKNOWN - 1)

/* All the roots that share a kind, flags and name. */
typedef struct {
  TnRootKind kind;
  TnRootFlags flags;
  const char *name;  /* NULL if it has none */
  const char *key;   /* the kind, for scripts: "static", "pinning-handle", ... */
  const char *title; /* the name, or else the kind in words */
} TnHeapRoot;

typedef struct {
  guint32 offset_bytes;
  const char *name; /* equal names are the same pointer */
} TnField;

typedef struct {
  const TnNames *names; /* the recording's, which must outlive any use of the graph */
  guint snapshot;
  guint32 n_objects;
  guint32 n_nodes;
  TnSiteId *sites;       /* by object */
  TnTypeId *site_types;  /* by site: the group of its type */
  guint8 *type_is_array; /* by type */
  TnAddressIndex addresses;
  guint32 *first_edge; /* by node, and one more */
  guint32 *targets;    /* by edge */
  /* The last root has no edges. It stands for whatever holds the objects that no root reaches. */
  TnHeapRoot *roots;

  /* Private. */
  guint16 *position_lows; /* by edge: the slot plus one */
  TnSteps position_highs;
  TnField *fields;
  guint32 *first_field; /* by type, and one more */
  GStringChunk *texts;
} TnHeapGraph;

/* Loads it, or shares the one that the recording has kept. */
TnHeapGraph *tn_heap_graph_open(TnRecording *recording, guint snapshot, GCancellable *cancellable,
                                GError **error);
void tn_heap_graph_unref(TnHeapGraph *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnHeapGraph, tn_heap_graph_unref)

static inline gboolean tn_heap_graph_is_object(const TnHeapGraph *self, guint32 node) {
  return node < self->n_objects;
}

static inline guint32 tn_heap_graph_get_top(const TnHeapGraph *self) {
  return self->n_nodes - 1;
}

static inline guint32 tn_heap_graph_get_unknown_root(const TnHeapGraph *self) {
  return self->n_nodes - 2;
}

static inline const TnHeapRoot *tn_heap_graph_get_root(const TnHeapGraph *self, guint32 node) {
  return &self->roots[node - self->n_objects];
}

static inline const TnSite *tn_heap_graph_get_site(const TnHeapGraph *self, guint32 object) {
  return &self->names->sites[self->sites[object]];
}

static inline guint64 tn_heap_graph_get_size(const TnHeapGraph *self, guint32 node) {
  return node < self->n_objects ? tn_heap_graph_get_site(self, node)->size_bytes : 0;
}

/* The group of the object's type. */
static inline TnTypeId tn_heap_graph_get_type(const TnHeapGraph *self, guint32 object) {
  return self->site_types[self->sites[object]];
}

static inline guint32 tn_heap_graph_count_edges(const TnHeapGraph *self, guint32 node) {
  return self->first_edge[node + 1] - self->first_edge[node];
}

static inline guint32 tn_heap_graph_get_slot(const TnHeapGraph *self, guint32 edge) {
  return (tn_steps_get(&self->position_highs, edge) << 16 | self->position_lows[edge]) - 1;
}

static inline guint64 tn_heap_graph_get_address(const TnHeapGraph *self, guint32 object) {
  return tn_address_index_get(&self->addresses, object);
}

/* The object that covers `address`, or TN_NO_NODE. */
guint32 tn_heap_graph_find_object(const TnHeapGraph *self, guint64 address);
/* An object's type or a root's title. */
const char *tn_heap_graph_get_name(const TnHeapGraph *self, guint32 node);
gboolean tn_heap_graph_has_field(const TnHeapGraph *self, guint32 object, const char *name);
/* The first edge from `source` to `target`, or TN_NO_NODE. */
guint32 tn_heap_graph_find_edge(const TnHeapGraph *self, guint32 source, guint32 target);

/* How one node refers to another. */
typedef struct {
  enum { TN_VIA_UNKNOWN, TN_VIA_FIELD, TN_VIA_ELEMENT, TN_VIA_DEPENDENT } kind;
  guint32 first_index, last_index; /* of an element, or of several */
  const char *field;
} TnVia;

/* `edge` may be TN_NO_NODE. */
TnVia tn_heap_graph_get_via(const TnHeapGraph *self, guint32 source, guint32 edge);
/* "_items", "[17]", "[0…99]"; NULL if it is unknown. */
char *tn_via_format(const TnVia *self);
