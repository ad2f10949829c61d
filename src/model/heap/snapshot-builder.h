/* Takes one heap snapshot from a reader, as a stream, and stores its graph. Roots, objects and
 * references may come in any order and point forward. Set the model's heap ranges first. */
#pragma once

#include "model/model.h"
#include "store/heap-tables.h"

typedef struct TnSnapshotBuilder TnSnapshotBuilder;

/* Names the reference at `offset_bytes` of a type's objects, inherited and nested fields too. */
void tn_model_add_field(TnModel *model, TnTypeId type, guint32 offset_bytes, const char *name);

TnSnapshotBuilder *tn_snapshot_builder_new(TnModel *model);

/* `name` may be NULL. */
void tn_snapshot_builder_add_root(TnSnapshotBuilder *self, guint64 address, TnRootKind kind,
                                  TnRootFlags flags, const char *name);
void tn_snapshot_builder_add_dependent_handle(TnSnapshotBuilder *self, guint64 key, guint64 value);

/* The next `n_references` references that no earlier object has claimed are this object's. */
void tn_snapshot_builder_add_object(TnSnapshotBuilder *self, guint64 address, TnTypeId type,
                                    guint64 size_bytes, guint64 n_references);
void tn_snapshot_builder_add_reference(TnSnapshotBuilder *self, guint64 target, guint32 slot);

/* About the object added last. `value` is NULL unless the user asked for values. */
void tn_snapshot_builder_describe_string(TnSnapshotBuilder *self, guint64 hash, const char *value);
/* `n_used` of its elements are not null or zero. */
void tn_snapshot_builder_describe_array(TnSnapshotBuilder *self, guint64 length, guint64 n_used);

/* The process's resident memory and the GC's committed memory; either may be TN_UNKNOWN. */
void tn_snapshot_builder_set_memory(TnSnapshotBuilder *self, gint64 resident_bytes,
                                    gint64 committed_bytes);

/* Stores the snapshot and frees the builder. `complete` is FALSE if anything was lost. */
void tn_snapshot_builder_finish(TnSnapshotBuilder *self, gint64 pause_ns, gboolean complete);
