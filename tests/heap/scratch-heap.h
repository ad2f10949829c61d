/* Snapshots whose graphs are known by construction. */
#pragma once

#include "model/heap/snapshot-builder.h"
#include "support/scratch-recording.h"

typedef struct {
  TnModel *model;
  GHashTable *types;
  GArray *objects;
  GArray *references;
  TnSnapshotBuilder *builder;
  guint64 next_address;
} ScratchHeap;

ScratchHeap *scratch_heap_new(TnContents contents);
/* Frees the heap. */
TnRecording *scratch_heap_finish(ScratchHeap *self);

TnTypeId scratch_heap_type(ScratchHeap *self, const char *name);

/* These describe the next snapshot. An object is named by its address. */
guint64 scratch_heap_add(ScratchHeap *self, const char *type, guint64 size_bytes);
void scratch_heap_add_at(ScratchHeap *self, guint64 address, const char *type, guint64 size_bytes);
void scratch_heap_link(ScratchHeap *self, guint64 source, guint64 target, guint32 slot);
void scratch_heap_root(ScratchHeap *self, guint64 object, TnRootKind kind, TnRootFlags flags,
                       const char *name);
void scratch_heap_depend(ScratchHeap *self, guint64 key, guint64 value);
void scratch_heap_take(ScratchHeap *self);
