/* The link between Tenure and `tenure-collect serve`, over the latter's standard input and output.
 * The collector writes TN_LINK_GREETING, its version and a line feed; then both send messages. Both
 * ends must be of one version, so nothing here needs to stay as it is.
 *
 * A message is three little-endian 32-bit words (kind, id, length) and a payload of numbers and
 * texts, encoded as in a journal. */
#pragma once

#include "collector/collector.h"
#include "journal/buffer.h"

#define TN_LINK_VERB "serve"
#define TN_LINK_GREETING "\x02tenure-collect link "

enum {
  TN_LINK_MAX_PAYLOAD_SIZE = 16 << 20,
  TN_LINK_CHUNK_SIZE = 256 << 10,
  TN_LINK_PULSE_MS = 1000,
  TN_LINK_SILENCE_MS = 15000, /* Then the link counts as broken. */
};

typedef enum {
  TN_LINK_PULSE,

  /* Requests. The reply has the same id: an outcome, and what follows the arrow. */
  TN_LINK_LIST,     /* -> count, targets */
  TN_LINK_FIND,     /* pid -> target. While recording, this is tn_collector_choose. */
  TN_LINK_STATUS,   /* pid -> status */
  TN_LINK_SNAPSHOT, /* pid -> snapshot */
  TN_LINK_SEND,     /* pid, command, text */
  TN_LINK_START,    /* options -> the collector's start */
  TN_LINK_INPUT,    /* raw bytes for the program; none is the end */

  /* To the collector, without a reply. */
  TN_LINK_STOP,
  TN_LINK_TERMINATE,    /* id: 1 to force */
  TN_LINK_SIGNAL,       /* id: the signal */
  TN_LINK_SIGNAL_GROUP, /* the same, as from a keyboard */
  TN_LINK_CUT,          /* id: the pid whose stream is no longer read */
  TN_LINK_OUTPUT_TAKEN,

  /* From the collector. */
  TN_LINK_REPLY,
  TN_LINK_STREAM_BEGIN, /* id: the stream; target, whether it is a nettrace */
  TN_LINK_STREAM_DATA,  /* raw bytes */
  TN_LINK_STREAM_END,
  TN_LINK_OUTPUT, /* id: 1 or 2; raw bytes of the program's */
  TN_LINK_OVER,   /* outcome, the collector's end */
  TN_LINK_EXIT,   /* status, signal; after all of the program's output */
} TnLinkKind;

/* The tn_message_code_* functions write to a message that is being made, and read from one that
 * was received, so each layout is stated once. What they read is fit to use, whatever was sent. */
typedef struct {
  TnLinkKind kind;
  uint32_t id;
  TnBuffer bytes;
  bool is_received;
  TnPayload cursor;
} TnMessage;

void tn_message_clear(TnMessage *self);

uint64_t tn_message_code_number(TnMessage *self, uint64_t value, uint64_t most);
/* Reading gives text that lasts as long as the message. NULL is sent as such. */
const char *tn_message_code_text(TnMessage *self, const char *text);
/* Returns `succeeded`, as sent or as received. */
bool tn_message_code_outcome(TnMessage *self, bool succeeded, TnFailure *failure);
void tn_message_code_target(TnMessage *self, TnTarget *target);
void tn_message_code_status(TnMessage *self, TnTargetStatus *status);
void tn_message_code_snapshot(TnMessage *self, TnSnapshotTaken *taken);
void tn_message_code_exit(TnMessage *self, TnExit *exit);
/* After reading, release `command` and `environment` with free(). */
void tn_message_code_options(TnMessage *self, TnRecordOptions *options);
void tn_message_code_start(TnMessage *self, TnCollector *collector);
void tn_message_code_end(TnMessage *self, TnCollector *collector);

typedef struct {
  int output;
  pthread_mutex_t lock;
} TnLinkWriter;

/* Any thread may call. */
bool tn_link_send(TnLinkWriter *self, TnLinkKind kind, uint32_t id, const void *data, size_t size);
/* Also clears the message. */
bool tn_link_send_message(TnLinkWriter *self, TnMessage *message);

/* Gives some bytes, or 0 or less at the end. */
typedef ptrdiff_t (*TnLinkRead)(void *source, void *data, size_t size);
/* On failure errno is EPROTO if what came is no message. */
bool tn_link_receive(TnLinkRead read, void *source, TnMessage *message);
