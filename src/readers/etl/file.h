/* One .etl file: its header, and its buffers, which may be compressed. */
#pragma once

#include "base/payload.h"
#include "readers/trace/clock.h"
#include "util/error.h"

typedef struct {
  int descriptor;
  guint64 size;
  TnClock clock;
  guint64 start_filetime;
  guint32 n_buffers_written, n_events_lost, n_buffers_lost;
  gboolean wraps; /* it is circular, so more buffers were written than it holds */
} TnEtlFile;

typedef struct {
  const TnEtlFile *file;
  guint64 offset;
  guint32 stored_bytes; /* in the file, with its header */
  guint32 size;         /* of its records */
  gboolean is_compressed;
  gint64 first_ns; /* for the caller */
} TnEtlBuffer;

gboolean tn_etl_recognize(const guint8 *head, gsize length);

gboolean tn_etl_file_open(TnEtlFile *self, int descriptor, GError **error);
/* FALSE if no buffer starts at `offset`. */
gboolean tn_etl_file_find_buffer(const TnEtlFile *self, guint64 offset, TnEtlBuffer *out_buffer);
/* `out` takes `size` bytes. Returns those that could be read. */
TnPayload tn_etl_buffer_load(const TnEtlBuffer *self, guint8 *out);
