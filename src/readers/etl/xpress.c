#include "readers/etl/xpress.h"

#include "base/payload.h"

/* Short copies are made at this fixed size wherever there is room, and the excess overwritten. */
#define STRIDE 16

/* Two long matches share a byte for their lengths; `nibble` is the half that the first left. */
static guint64 read_long_length(TnPayload *in, int *nibble) {
  guint64 length = *nibble;
  *nibble = -1;
  if (length > 15) {
    guint8 byte = tn_payload_u8(in);
    length = byte & 15;
    *nibble = byte >> 4;
  }
  if (length < 15)
    return length + 7;
  length = tn_payload_u8(in);
  if (length < 255)
    return length + 22;
  length = tn_payload_u16(in);
  return length != 0 ? length : tn_payload_u32(in);
}

static inline void copy(guint8 *out, const guint8 *from, gsize length, gboolean has_room) {
  if (has_room) {
    for (gsize done = 0; done < length; done += STRIDE)
      memcpy(out + done, from + done, STRIDE);
  } else {
    for (gsize done = 0; done < length; done++)
      out[done] = from[done];
  }
}

gsize tn_xpress_decompress(const guint8 *in, gsize in_size, guint8 *out, gsize out_size) {
  TnPayload input = tn_payload_over(in, in_size);
  gsize written = 0;
  guint64 flags = 0; /* from the top bit down, and then a 1 that marks their end */
  int nibble = -1;
  while (written < out_size) {
    if (flags << 1 == 0)
      flags = (guint64)tn_payload_u32(&input) << 32 | 1U << 31;
    gsize room = out_size - written, n_literals = __builtin_clzll(flags);
    if (n_literals > 0) {
      gsize length = MIN(n_literals, MIN(room, tn_payload_left(&input)));
      copy(out + written, input.next, length,
           MIN(room, tn_payload_left(&input)) >= (gsize)2 * STRIDE);
      input.next += length;
      written += length;
      flags <<= n_literals;
      if (length < n_literals)
        break;
      continue;
    }
    flags <<= 1;
    guint16 match = tn_payload_u16(&input);
    gsize distance = (match >> 3) + 1;
    guint64 length = 3 + ((match & 7) < 7 ? match & 7U : read_long_length(&input, &nibble));
    if (input.overrun || distance > written)
      break;
    length = MIN(length, room);
    copy(out + written, out + written - distance, length,
         distance >= STRIDE && length + STRIDE <= room);
    written += length;
  }
  return written;
}
