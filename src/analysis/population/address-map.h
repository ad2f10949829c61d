/* Stretches of memory laid end to end, with the wide gaps between them left out. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 address;
  guint64 length_bytes;
  guint64 offset; /* the length of all before it */
} TnStretch;

/* Addresses and sizes come from a file: cut to this, their sums cannot overflow. */
#define TN_MAX_EXTENT ((guint64)1 << 60)

/* A map is a GArray of TnStretch. */
GArray *tn_address_map_new(void);
/* In order of address. */
void tn_address_map_add(GArray *map, guint64 address, guint64 length_bytes, guint64 max_gap_bytes);
guint64 tn_address_map_get_length(const GArray *map);

/* These need a map that is not empty. An address in a gap goes to the gap's offset. */
guint tn_address_map_find_offset(const GArray *map, guint64 offset);
guint64 tn_address_map_to_offset(const GArray *map, guint64 address);
guint64 tn_address_map_to_address(const GArray *map, guint64 offset);
