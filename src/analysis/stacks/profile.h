/* The selected facts as one tree of stacks, on which every view of stacks is built. Functions and
 * types are known by name, so overloads are one function and two recordings can share a tree. */
#pragma once

#include "analysis/facts.h"
#include "analysis/stacks/label.h"
#include "analysis/stacks/path-tree.h"

typedef enum {
  TN_LEAVES_NONE,
  TN_LEAVES_SITES,   /* the types of objects, or the assemblies that were loaded */
  TN_LEAVES_CLASSES, /* the innermost function's class, in place of that class's last frames */
  TN_LEAVES_MODULES, /* likewise */
} TnLeaves;

typedef struct {
  TnMeasure measure;
  TnLabelKind frames; /* what a frame stands for: TN_LABEL_FUNCTION, _CLASS or _MODULE */
  TnLeaves leaves;
  gboolean by_thread;  /* threads are the top nodes */
  gboolean companions; /* also the other measures that were recorded by stack */
  gboolean compares;   /* also the query's baseline */
  gboolean my_code;    /* what the framework's frames do is their caller's own */
} TnProfileSpec;

/* One measure has two layers of the tree, the count and then the amount; in a comparison the
 * baseline's two follow. */
typedef struct {
  TnMeasure measure;
  guint layer;
  gboolean has_amount;
} TnStrand;

#define TN_MAX_STRANDS (TN_MAX_LAYERS / 2)
#define TN_BASELINE_LAYERS 2

typedef struct {
  TnRecording *recording; /* borrowed from the query */
  TnProfileSpec spec;
  TnPathTree
      *tree;      /* keys index `labels`; an origin is a TnStackId, given out as stacks first ran */
  GArray *labels; /* of TnLabel */
  GArray *selected;                 /* of guint8 by key: a function that the selection names */
  TnStrand strands[TN_MAX_STRANDS]; /* the first is the measure that was asked for */
  guint n_strands;
  gboolean timed;   /* calls have times */
  TnWeight total;   /* of the first strand; with `samples` if any strand is an estimate */
  guint32 rest_key; /* stands for what a view leaves out */
  GStringChunk *texts;
} TnProfile;

TnProfile *tn_profile_new(const TnQuery *query, const TnProfileSpec *spec, GError **error);
void tn_profile_free(TnProfile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnProfile, tn_profile_free)

static inline const TnLabel *tn_profile_get_label(const TnProfile *self, guint32 key) {
  return &g_array_index(self->labels, TnLabel, key);
}

static inline gboolean tn_profile_is_selected(const TnProfile *self, guint32 key) {
  return g_array_index(self->selected, guint8, key);
}

/* The layer that a strand is weighed by: its amount if it has one. */
static inline guint tn_strand_get_weight_layer(const TnStrand *self) {
  return self->layer + (self->has_amount ? 1 : 0);
}

/* Takes over a tree of the same keys and layers. */
void tn_profile_replace_tree(TnProfile *self, TnPathTree *tree);

/* A table with the profile's measure and notes. */
TnTable *tn_profile_new_table(const TnProfile *self, const GArray *columns);
