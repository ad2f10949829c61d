/* The framing of netperf (version 3) and nettrace (4 to 6), as one series of blocks. */
#pragma once

#include "base/payload.h"
#include "readers/reader.h"

/* The numbers are those of version 6. */
typedef enum {
  TN_BLOCK_END,
  TN_BLOCK_TRACE,
  TN_BLOCK_EVENTS,
  TN_BLOCK_METADATA,
  TN_BLOCK_SEQUENCE_POINT,
  TN_BLOCK_STACKS,
  TN_BLOCK_THREADS,
  TN_BLOCK_REMOVED_THREADS,
  TN_BLOCK_UNKNOWN = 256,
  TN_BLOCK_BROKEN, /* the input ends too soon, or makes no sense from here */
} TnBlockKind;

typedef struct {
  TnBlockKind kind;
  TnPayload content; /* good until the next block */
  gboolean is_cut;   /* the input ends within it */
} TnNettraceBlock;

/* A copy goes on from the same place, as long as the input is a spool. */
typedef struct {
  TnSource *source;
  GMappedFile *spool; /* if set, it has the input from `spool_offset` on */
  guint64 offset, spool_offset;
  guint version;
  gboolean is_waiting; /* nothing more had arrived after the last block */
} TnBlockInput;

gboolean tn_nettrace_recognize(const guint8 *head, gsize length);

/* Reads the stream's header. */
gboolean tn_block_input_start(TnBlockInput *self, GError **error);
gboolean tn_block_input_next(TnBlockInput *self, TnNettraceBlock *out_block, GError **error);
/* Waits for all the rest of an input that cannot seek. */
gboolean tn_block_input_spool(TnBlockInput *self, GError **error);
