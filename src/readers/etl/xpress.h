#pragma once

#include <glib.h>

/* The plain LZ77 of [MS-XCA], section 2.4. Returns how many bytes it wrote, which is less than
 * `out_size` if the input is cut short or damaged. */
gsize tn_xpress_decompress(const guint8 *in, gsize in_size, guint8 *out, gsize out_size);
