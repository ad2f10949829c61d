#pragma once

#include "readers/reader.h"

/* What the sources of one import share. */
typedef struct {
  TnStoreWriter *store;
  TnCallFilters *call_filters;
  TnCallTrace *call_trace;
  gboolean unwatched;
  GMutex lock;
  GCond changed;
  GPtrArray *live_sources; /* under `lock`, as is `sync_request` */
  guint sync_request;
  int stopping; /* these three are atomic */
  int progress_permille;
  guint n_processes;
} TnSourceGroup;

typedef struct {
  GInputStream *stream;
  const char *name;
  const char *path;     /* NULL unless it is a file */
  guint64 size_bytes;   /* 0 if unknown */
  gboolean live;        /* it is being written as it is read */
  gboolean follow;      /* its end is only a pause */
  char *const *sequels; /* `n_sequels` files that are read on as if they were part of it */
  guint n_sequels;
  guint archive_depth;
  GCancellable *cancellable;
} TnSourceInput;

/* Reads the input to its end with the reader that recognises it, and finishes its models. */
gboolean tn_source_read(TnSourceGroup *group, const TnSourceInput *input, GError **error);

/* Whether the store holds what the source had when `request` was made. Hold the group's lock. */
gboolean tn_source_has_synced(const TnSource *self, guint request);
