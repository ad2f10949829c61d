#include "analysis/population/address-map.h"

static TnStretch *get_stretch(const GArray *map, guint index) {
  return &g_array_index(map, TnStretch, index);
}

GArray *tn_address_map_new(void) {
  return g_array_new(FALSE, FALSE, sizeof(TnStretch));
}

void tn_address_map_add(GArray *map, guint64 address, guint64 length_bytes, guint64 max_gap_bytes) {
  TnStretch *last = map->len > 0 ? get_stretch(map, map->len - 1) : NULL;
  if (last != NULL && address - last->address <= last->length_bytes + max_gap_bytes) {
    last->length_bytes = MAX(last->length_bytes, address - last->address + length_bytes);
    return;
  }
  TnStretch stretch = {address, length_bytes, tn_address_map_get_length(map)};
  g_array_append_val(map, stretch);
}

guint64 tn_address_map_get_length(const GArray *map) {
  if (map->len == 0)
    return 0;
  return get_stretch(map, map->len - 1)->offset + get_stretch(map, map->len - 1)->length_bytes;
}

/* The last stretch whose field is at most `value`, or else the first. */
static guint find(const GArray *map, gsize field, guint64 value) {
  guint first = 0;
  for (guint length = map->len; length > 1; length -= length / 2) {
    const TnStretch *middle = get_stretch(map, first + length / 2);
    first += G_STRUCT_MEMBER(guint64, middle, field) <= value ? length / 2 : 0;
  }
  return first;
}

guint tn_address_map_find_offset(const GArray *map, guint64 offset) {
  return find(map, offsetof(TnStretch, offset), offset);
}

guint64 tn_address_map_to_offset(const GArray *map, guint64 address) {
  const TnStretch *stretch = get_stretch(map, find(map, offsetof(TnStretch, address), address));
  return stretch->offset +
         MIN(MAX(address, stretch->address) - stretch->address, stretch->length_bytes);
}

guint64 tn_address_map_to_address(const GArray *map, guint64 offset) {
  const TnStretch *stretch = get_stretch(map, tn_address_map_find_offset(map, offset));
  return stretch->address + (offset - stretch->offset);
}
