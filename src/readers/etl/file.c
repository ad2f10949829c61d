#include "readers/etl/file.h"

#include <glib/gi18n.h>
#include <unistd.h>

#include "readers/etl/records.h"
#include "readers/etl/xpress.h"

#define HEADER_BYTES 72
/* Windows allows 16 MB. */
#define MAX_BUFFER_BYTES (32 << 20)

static gboolean parse_buffer(const guint8 header[HEADER_BYTES], TnEtlBuffer *buffer) {
  enum { COMPRESSED = 0x40 };
  guint32 stored_bytes = (guint32)tn_load_uint(header, 4);
  guint32 used_bytes = (guint32)tn_load_uint(header + 48, 4);
  buffer->stored_bytes = stored_bytes;
  buffer->size = used_bytes - HEADER_BYTES;
  buffer->is_compressed = (header[52] & COMPRESSED) != 0;
  return stored_bytes >= HEADER_BYTES && stored_bytes <= MAX_BUFFER_BYTES &&
         used_bytes >= HEADER_BYTES &&
         used_bytes <= (buffer->is_compressed ? MAX_BUFFER_BYTES : stored_bytes);
}

/* The first record is the kernel's, of group and type 0, and describes the file. */
gboolean tn_etl_recognize(const guint8 *head, gsize length) {
  TnEtlBuffer buffer;
  const guint8 *record = head + HEADER_BYTES;
  return length >= HEADER_BYTES + 8 && parse_buffer(head, &buffer) &&
         (record[2] == 1 || record[2] == 2) && record[3] == 0xc0 &&
         tn_load_uint(record + 6, 2) == 0;
}

static gsize read_at(const TnEtlFile *self, guint64 offset, guint8 *out, gsize size) {
  gsize done = 0;
  for (gssize got = 1; done < size && got > 0; done += MAX(got, 0))
    got = pread(self->descriptor, out + done, size - done, (off_t)(offset + done));
  return done;
}

gboolean tn_etl_file_find_buffer(const TnEtlFile *self, guint64 offset, TnEtlBuffer *out_buffer) {
  guint8 header[HEADER_BYTES];
  *out_buffer = (TnEtlBuffer){self, offset};
  return read_at(self, offset, header, sizeof header) == sizeof header &&
         parse_buffer(header, out_buffer);
}

TnPayload tn_etl_buffer_load(const TnEtlBuffer *self, guint8 *out) {
  guint64 offset = self->offset + HEADER_BYTES;
  if (!self->is_compressed)
    return tn_payload_over(out, read_at(self->file, offset, out, self->size));
  gsize size = self->stored_bytes - HEADER_BYTES;
  g_autofree guint8 *packed = g_malloc(size + 1);
  size = read_at(self->file, offset, packed, size);
  return tn_payload_over(out, tn_xpress_decompress(packed, size, out, self->size));
}

static gboolean read_description(TnEtlFile *self, TnEtlRecord *record) {
  enum { CIRCULAR = 2 };
  enum { COUNTER = 1, SYSTEM_TIME, CYCLES };
  TnPayload *fields = &record->payload;
  tn_payload_skip(fields, 32);
  self->wraps = (tn_payload_u32(fields) & CIRCULAR) != 0;
  self->n_buffers_written = tn_payload_u32(fields);
  tn_payload_skip(fields, 8);
  self->n_events_lost = tn_payload_u32(fields);
  guint32 megahertz = tn_payload_u32(fields);
  /* Two pointers, the time zone and the time of booting. */
  tn_payload_skip(fields, 2 * record->pointer_size + 176 + 8);
  double frequency = (double)tn_payload_u64(fields);
  self->start_filetime = tn_payload_u64(fields);
  guint32 clock = tn_payload_u32(fields);
  self->n_buffers_lost = tn_payload_u32(fields);
  if (clock == SYSTEM_TIME || clock == CYCLES)
    frequency = clock == CYCLES ? megahertz * 1e6 : 1e7;
  self->clock = (TnClock){record->ticks, frequency > 0 ? 1e9 / frequency : 0};
  return !fields->overrun && frequency > 0;
}

gboolean tn_etl_file_open(TnEtlFile *self, int descriptor, GError **error) {
  *self = (TnEtlFile){descriptor, MAX(lseek(descriptor, 0, SEEK_END), 0)};
  TnEtlBuffer first;
  TnEtlRecord record;
  gboolean good = tn_etl_file_find_buffer(self, 0, &first);
  g_autofree guint8 *bytes = g_malloc(good ? first.size + 1 : 1);
  TnPayload records = good ? tn_etl_buffer_load(&first, bytes) : (TnPayload){0};
  return (tn_etl_next_record(&records, &record) && read_description(self, &record)) ||
         tn_fail(error, TN_ERROR_DAMAGED, _("The trace's header is cut short or damaged"));
}
