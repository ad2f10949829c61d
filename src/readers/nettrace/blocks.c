#include "readers/nettrace/blocks.h"

#include <glib/gi18n.h>
#include <unistd.h>

#include "readers/trace/spool.h"

#define MAGIC "Nettrace"
#define SERIALIZATION "\x14\0\0\0!FastSerialization.1"
#define MAX_BLOCK_BYTES (256 << 20)
#define TRACE_OBJECT_BYTES 48

enum { TAG_NULL = 1, TAG_OBJECT = 4, TAG_PRIVATE_OBJECT = 5, TAG_END = 6 };
enum { MAGIC_BYTES = sizeof MAGIC - 1, SERIALIZATION_BYTES = sizeof SERIALIZATION - 1 };
enum { TYPE_HEAD_BYTES = 15, MAX_NAME_BYTES = 64 };

/* A .gcdump starts as a netperf does, but with another first object. */
gboolean tn_nettrace_recognize(const guint8 *head, gsize length) {
  enum { NAME = SERIALIZATION_BYTES + TYPE_HEAD_BYTES - 4 };
  return (length >= MAGIC_BYTES && memcmp(head, MAGIC, MAGIC_BYTES) == 0) ||
         (length >= NAME + 9 && memcmp(head, SERIALIZATION, SERIALIZATION_BYTES) == 0 &&
          memcmp(head + NAME, "\5\0\0\0Trace", 9) == 0);
}

/* The source is consumed late, so that a block stays valid while it is read. */
static gboolean peek(TnBlockInput *self, gsize wanted, TnPayload *out_bytes, GError **error) {
  const guint8 *bytes;
  gsize length;
  if (self->spool != NULL) {
    *out_bytes = tn_payload_over((const guint8 *)g_mapped_file_get_contents(self->spool),
                                 g_mapped_file_get_length(self->spool));
    tn_payload_skip(out_bytes, self->offset - self->spool_offset);
    return !g_cancellable_set_error_if_cancelled(tn_source_get_cancellable(self->source), error);
  }
  tn_source_consume(self->source, self->offset - tn_source_get_offset(self->source));
  if (!tn_source_peek(self->source, wanted, &bytes, &length, error))
    return FALSE;
  *out_bytes = tn_payload_over(bytes, length);
  return TRUE;
}

gboolean tn_block_input_spool(TnBlockInput *self, GError **error) {
  tn_source_consume(self->source, self->offset - tn_source_get_offset(self->source));
  int spool = tn_spool_source(self->source, error);
  if (spool < 0)
    return FALSE;
  self->spool = g_mapped_file_new_from_fd(spool, FALSE, error);
  self->spool_offset = self->offset;
  close(spool);
  return self->spool != NULL;
}

gboolean tn_block_input_start(TnBlockInput *self, GError **error) {
  TnPayload head;
  if (!peek(self, MAGIC_BYTES + SERIALIZATION_BYTES, &head, error))
    return FALSE;
  if (tn_payload_left(&head) == 0 || *head.next != *MAGIC) {
    self->version = 3;
    self->offset = SERIALIZATION_BYTES;
    return TRUE;
  }
  tn_payload_skip(&head, MAGIC_BYTES);
  gboolean has_objects = tn_payload_u32(&head) != 0;
  self->version = has_objects ? 4 : tn_payload_u32(&head);
  tn_payload_skip(&head, has_objects ? SERIALIZATION_BYTES - 4 : 4);
  self->offset = has_objects ? MAGIC_BYTES + SERIALIZATION_BYTES : 20;
  if (head.overrun)
    return tn_fail(error, TN_ERROR_DAMAGED, _("The trace ends within its header"));
  return has_objects || self->version == 6 ||
         tn_fail(error, TN_ERROR_FORMAT,
                 _("This is a nettrace of version %u, and Tenure reads up to 6"), self->version);
}

static gboolean take_content(TnBlockInput *self, gsize head_bytes, gsize size, gsize tail_bytes,
                             TnNettraceBlock *block, GError **error) {
  TnPayload bytes;
  if (!peek(self, head_bytes + size + tail_bytes, &bytes, error))
    return FALSE;
  self->offset += MIN(head_bytes + size + tail_bytes, tn_payload_left(&bytes));
  tn_payload_skip(&bytes, head_bytes);
  block->is_cut = tn_payload_left(&bytes) < size;
  block->content = tn_payload_take(&bytes, MIN(size, tn_payload_left(&bytes)));
  self->is_waiting = tn_payload_left(&bytes) <= tail_bytes;
  if (tail_bytes > 0 && tn_payload_left(&bytes) > 0 && *bytes.next != TAG_END)
    block->kind = TN_BLOCK_BROKEN;
  return TRUE;
}

static TnBlockKind find_kind(TnPayload name) {
  static const char *const names[] = {[TN_BLOCK_TRACE] = "Trace",
                                      [TN_BLOCK_EVENTS] = "EventBlock",
                                      [TN_BLOCK_METADATA] = "MetadataBlock",
                                      [TN_BLOCK_SEQUENCE_POINT] = "SPBlock",
                                      [TN_BLOCK_STACKS] = "StackBlock"};
  for (TnBlockKind kind = TN_BLOCK_TRACE; kind < G_N_ELEMENTS(names); kind++)
    if (strlen(names[kind]) == tn_payload_left(&name) &&
        memcmp(names[kind], name.next, tn_payload_left(&name)) == 0)
      return kind;
  return TN_BLOCK_UNKNOWN;
}

static gboolean next_object(TnBlockInput *self, TnNettraceBlock *block, GError **error) {
  TnPayload head;
  if (!peek(self, 1, &head, error))
    return FALSE;
  guint8 tag = tn_payload_u8(&head);
  if (tag == TAG_NULL)
    block->kind = TN_BLOCK_END;
  if (tag != TAG_OBJECT && tag != TAG_PRIVATE_OBJECT)
    return TRUE;

  /* No object is shorter than this. */
  if (!peek(self, TYPE_HEAD_BYTES + 24, &head, error))
    return FALSE;
  const guint8 *start = head.next;
  tn_payload_skip(&head, TYPE_HEAD_BYTES - 4);
  TnPayload name = tn_payload_take(&head, tn_payload_u32(&head));
  tn_payload_skip(&head, 1);
  TnBlockKind kind = find_kind(name);
  guint32 size = kind == TN_BLOCK_TRACE ? TRACE_OBJECT_BYTES : tn_payload_u32(&head);
  gsize head_bytes = head.next - start;
  if (head.overrun || tn_payload_left(&name) > MAX_NAME_BYTES || size > MAX_BLOCK_BYTES)
    return TRUE;
  if (kind != TN_BLOCK_TRACE)
    head_bytes += (0 - self->offset - head_bytes) % 4;
  block->kind = kind;
  return take_content(self, head_bytes, size, 1, block, error);
}

gboolean tn_block_input_next(TnBlockInput *self, TnNettraceBlock *out_block, GError **error) {
  *out_block = (TnNettraceBlock){TN_BLOCK_BROKEN};
  if (self->version < 6)
    return next_object(self, out_block, error);
  TnPayload head;
  if (!peek(self, 4, &head, error))
    return FALSE;
  guint32 word = tn_payload_u32(&head);
  if (head.overrun)
    return TRUE;
  out_block->kind = word >> 24;
  return take_content(self, 4, word & 0xffffff, 0, out_block, error);
}
