/* The one decoder of the runtime's events, whichever file or stream carried them. It takes the
 * events of one process in the order that they happened, in any version and either pointer size,
 * and tells the model. Unknown events are ignored; short or impossible payloads are noted as a
 * loss. One thread at a time may call. */
#pragma once

#include "model/model.h"

typedef struct TnClrDecoder TnClrDecoder;

/* An event of Microsoft-Windows-DotNETRuntime. */
typedef struct {
  gint64 time_ns; /* since the recording began; the decoder sets the model's time from it */
  TnThreadId thread;
  TnStackId stack; /* 0 if it has none */
  guint16 id;
  guint8 version;
  guint8 pointer_size; /* 4 or 8 */
  const guint8 *payload;
  gsize size;
  gboolean counts_twice; /* a sample that was kept with half the chance */
} TnClrEvent;

typedef enum {
  /* Drives the model's collections from the generation, moved and surviving ranges of keyword
   * 0x400000. A collection is ended in the model before its suspension's restart event returns. */
  TN_CLR_FOLLOW_OBJECTS = 1 << 0,
  /* Allocation ticks and event 303 become sampled allocations. Leave it out beside exact ones. */
  TN_CLR_SAMPLE_ALLOCATIONS = 1 << 1,
  /* Heap dump events become snapshots. */
  TN_CLR_TAKE_SNAPSHOTS = 1 << 2,
} TnClrDecoderFlags;

/* The decoder declares collections, samples and snapshots on the model as it meets them. A caller
 * that knows they were asked for should declare them itself, so that none means none. */
TnClrDecoder *tn_clr_decoder_new(TnModel *model, TnClrDecoderFlags flags);
/* Reports what is still open, then frees. Call it before the model is finished. */
void tn_clr_decoder_free(TnClrDecoder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnClrDecoder, tn_clr_decoder_free)

void tn_clr_decoder_feed(TnClrDecoder *self, const TnClrEvent *event);

/* While set, induced blocking collections of generation 2 are flagged as Tenure's own. */
void tn_clr_decoder_set_forcing(TnClrDecoder *self, gboolean forcing);

/* Ends the open blocking collection in the model now, for a caller that knows its survivors have
 * all been reported and is about to give a snapshot of the new addresses. Otherwise harmless. */
void tn_clr_decoder_settle(TnClrDecoder *self);

/* Events are missing here, so an open snapshot is incomplete. The caller notes the loss. */
void tn_clr_decoder_note_gap(TnClrDecoder *self);

/* For a caller that knows types by the runtime's id (a ClassID) better than events name them.
 * Returning 0 falls back on the event's name. */
typedef TnTypeId (*TnClrFindType)(guint64 type_id, gpointer data);
void tn_clr_decoder_set_type_finder(TnClrDecoder *self, TnClrFindType find, gpointer data);
