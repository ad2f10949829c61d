/* Makes a long ETL file of a short one: its buffers over and over, each time later. As in a real
 * trace, the rundown and what merging adds come only once.
 *
 *   repeat-etl FILE COPIES plain|compressed > OUT */
#include <fcntl.h>
#include <stdio.h>

#include "readers/etl/file.h"
#include "readers/etl/kernel.h"
#include "readers/etl/schemas.h"

#define HEADER_BYTES 72
#define WINDOW_BYTES 8192
#define MAX_MATCH_BYTES 279

static void put(guint8 *at, guint64 value, gsize size) {
  value = GUINT64_TO_LE(value);
  memcpy(at, &value, size);
}

static guint8 *put_match(guint8 *out, guint8 **nibble, gsize distance, gsize length) {
  put(out, (distance - 1) << 3 | MIN(length - 3, 7), 2);
  out += 2;
  if (length < 10)
    return out;
  if (*nibble == NULL)
    *(*nibble = out++) = MIN(length - 10, 15);
  else
    *(guint8 *)g_steal_pointer(nibble) |= MIN(length - 10, 15) << 4;
  if (length >= 25)
    *out++ = length - 25;
  return out;
}

/* Greedy XPRESS. It reads up to three bytes past the end. */
static guint8 *compress(const guint8 *in, gsize size, guint8 *out) {
  guint32 recent[4096] = {0};
  guint8 *nibble = NULL;
  for (gsize at = 0; at < size;) {
    guint8 *flags_at = out;
    guint32 flags = 0;
    out += 4;
    for (guint32 bit = 1U << 31; bit != 0 && at < size; bit >>= 1) {
      guint32 *slot = &recent[(guint32)(tn_load_uint(in + at, 4) << 8) * 2654435761U >> 20];
      gsize distance = at - *slot, length = 0;
      while (distance - 1 < WINDOW_BYTES && length < MIN(size - at, MAX_MATCH_BYTES) &&
             in[at + length] == in[*slot + length])
        length++;
      *slot = at;
      if (length < 3) {
        *out++ = in[at++];
        continue;
      }
      flags |= bit;
      out = put_match(out, &nibble, distance, length);
      at += length;
    }
    put(flags_at, flags, 4);
  }
  return out;
}

static void write_buffer(const guint8 *records, gsize size, gboolean compressed) {
  g_autofree guint8 *buffer = g_malloc0(HEADER_BYTES + 2 * size + 8);
  gsize stored_bytes = HEADER_BYTES + size;
  if (compressed)
    stored_bytes = compress(records, size, buffer + HEADER_BYTES) - buffer;
  else
    memcpy(buffer + HEADER_BYTES, records, size);
  put(buffer, stored_bytes, 4);
  put(buffer + 48, HEADER_BYTES + size, 4);
  buffer[52] = compressed ? 0x40 : 0;
  if (fwrite(buffer, stored_bytes, 1, stdout) != 1)
    g_error("cannot write");
}

static gboolean comes_once(const TnEtlRecord *record) {
  guint group = record->id >> 8, type = record->id & 0xff;
  if (record->style == TN_ETL_KERNEL)
    return group == 0 || record->id == 0x0424 || type == 3 || type == 4;
  return record->style != TN_ETL_MANIFEST || tn_etl_get_provider(record) == TN_PROVIDER_RUNDOWN;
}

static void delay(guint8 *ticks, guint64 delay_ticks) {
  put(ticks, tn_load_uint(ticks, 8) + delay_ticks, 8);
}

/* Returns the latest of its times, as they were. */
static guint64 copy_buffer(const TnEtlBuffer *buffer, guint64 delay_ticks, gboolean compressed) {
  g_autofree guint8 *bytes = g_malloc(buffer->size + 1);
  g_autofree guint8 *kept = g_malloc0(buffer->size + 8);
  TnPayload records = tn_etl_buffer_load(buffer, bytes);
  guint64 last_ticks = 0;
  guint8 *out = kept;
  TnEtlRecord record;
  for (const guint8 *start = bytes; tn_etl_next_record(&records, &record); start = records.next) {
    if (delay_ticks > 0 && comes_once(&record))
      continue;
    gsize header_size = record.payload.next - start;
    memcpy(out, start, records.next - start);
    if (record.style != TN_ETL_OTHER)
      delay(out + (header_size == 16 ? 8 : 16), delay_ticks);
    if (record.style == TN_ETL_KERNEL &&
        (record.id == TN_KERNEL_STACK || record.id == TN_KERNEL_STACK_KERNEL_KEY ||
         record.id == TN_KERNEL_STACK_USER_KEY))
      delay(out + header_size, delay_ticks);
    last_ticks = MAX(last_ticks, record.ticks);
    out += records.next - start;
  }
  if (out > kept)
    write_buffer(kept, out - kept, compressed && buffer->offset > 0);
  return last_ticks;
}

int main(int argc, char **argv) {
  TnEtlFile file;
  if (argc != 4 || !tn_etl_file_open(&file, open(argv[1], O_RDONLY), NULL))
    return 2;
  gboolean compressed = g_str_equal(argv[3], "compressed");
  guint64 last_ticks = 0;
  for (guint64 copy = 0; copy < g_ascii_strtoull(argv[2], NULL, 10); copy++) {
    guint64 delay_ticks = copy * (last_ticks - file.clock.origin_ticks + 1);
    TnEtlBuffer buffer;
    for (guint64 offset = 0; tn_etl_file_find_buffer(&file, offset, &buffer);
         offset += buffer.stored_bytes) {
      guint64 ticks = copy_buffer(&buffer, delay_ticks, compressed);
      last_ticks = MAX(last_ticks, ticks);
    }
  }
  return 0;
}
