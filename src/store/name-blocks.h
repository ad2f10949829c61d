/* The names of types and functions, in compressed blocks: as rows they are half of a short
 * recording. docs/sql.md has the format. */
#pragma once

#include "store/recording.h"
#include "store/store-writer.h"

typedef enum { TN_NAME_TYPE, TN_NAME_FUNCTION, TN_N_NAME_KINDS } TnNameKind;

typedef struct {
  guint32 renames; /* an earlier id, or 0 if the name takes the next */
  guint32 number;  /* a type's TnTypeFlags; the bytes of a function's name that name its class */
  const char *name;
  const char *signature, *module; /* or NULL */
} TnStoredName;

typedef struct TnNameWriter TnNameWriter;

TnNameWriter *tn_name_writer_new(TnStoreWriter *store, guint process, TnNameKind kind);
/* The texts are UTF-8. */
void tn_name_writer_add(TnNameWriter *self, const TnStoredName *name);
void tn_name_writer_flush(TnNameWriter *self);
/* Flushes first. */
void tn_name_writer_free(TnNameWriter *self);

/* The names of any process in the file, as TnStoredName by id; id 0 is blank. Their texts are valid
 * UTF-8, kept in `texts`. Their size adds to `unpacked_bytes`, which has a limit. */
GArray *tn_recording_load_stored_names(TnRecording *self, guint process, TnNameKind kind,
                                       GStringChunk *texts, guint64 *unpacked_bytes,
                                       GError **error);
