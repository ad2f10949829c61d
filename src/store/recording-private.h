#pragma once

#include "store/bulk.h"
#include "store/recording.h"
#include "store/store-file.h"

/* Held in memory, since a writer at work replaces such blocks in the file. */
typedef struct {
  const char *name;
  guint part;
  gint64 n_rows;
  guint8 *bytes;
  gsize length;
} TnProvisionalBlock;

#define TN_SETTLED_BLOCKS                                                                          \
  " FROM bulk_blocks WHERE process = ?1 AND provisional = 0 AND name = ?2 AND id <= ?3"

typedef struct {
  gint64 n_rows;
  const guint8 *bytes;
  gsize length;
  gboolean is_unpacked;
} TnBlockBytes;

typedef struct {
  TnBlockBytes block;
  gint64 min_tick, max_tick, max_end_tick;
} TnUnpackedBlock;

/* The settled part of a table of facts. */
typedef struct {
  guint8 *memory;
  GArray *blocks; /* of TnUnpackedBlock */
} TnUnpacked;

void tn_unpacked_free(TnUnpacked *self);
/* NULL unless tn_bulk_unpack_facts has got that far. */
const TnUnpacked *tn_recording_get_unpacked(TnRecording *self, const TnBulkTable *table,
                                            guint part);

struct TnRecording {
  TnStoreFile *file;
  sqlite3 *opening; /* while the outline loads: one transaction, so that its parts agree */
  gint64 last_block;
  GArray *provisional_blocks;
  GHashTable *properties;
  TnOutline outline;
  TnNames names;
  GMutex names_lock;
  GStringChunk *texts; /* after opening, these two are used under `names_lock` */
  GPtrArray *arrays;
  GMutex derived_lock;
  GCond derived_changed;
  GQueue derived;                        /* most recently used first */
  TnUnpacked *unpacked[TN_N_FACT_KINDS]; /* each is set once, atomically */
};

gboolean tn_recording_fail_damaged(TnRecording *self, GError **error);

/* A column's text as valid UTF-8 that lasts as long as the recording; `fallback` for NULL. */
const char *tn_recording_keep_text(TnRecording *self, sqlite3_stmt *row, int column,
                                   const char *fallback);
/* Takes over the array and returns its data. */
gconstpointer tn_recording_keep_array(TnRecording *self, GArray **array, guint32 *out_length);

gboolean tn_recording_load_outline(TnRecording *self, gint64 pid, GError **error);
void tn_recording_clear_derived(TnRecording *self);

/* What a loader's callbacks work on. */
typedef struct {
  TnRecording *recording;
  GArray *items;
} TnLoad;
