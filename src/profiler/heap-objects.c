#include "profiler/heap-objects.h"

#include "profiler/core/catalog.h"
#include "profiler/core/map.h"
#include "profiler/core/names.h"
#include "profiler/core/output.h"

#include <stdlib.h>
#include <string.h>

enum {
  RECORD_SIZE = 60 << 10,
  MAX_VALUE_CHARS = 16 << 10,
  MAX_FIELDS_SIZE = 512 << 10,
  MAX_FIELD_DEPTH = 4,
};

typedef union {
  struct {
    uint32_t type;
    uint16_t kind;
    uint16_t data_offset;
  };
  uint64_t packed;
} Layout;

static struct {
  bool string_values;
  TnMap layouts;
  TnClassId last_class;
  Layout last_layout;
  TnBuffer entries, text;
  uint64_t count;

  TnObject object;
  uint64_t size_bytes;
  uintptr_t next_address;
  uintptr_t last_target;
  int64_t last_word;
  uintptr_t frozen_start; /* of the run of frozen objects that `object` is in, or 0 */
} heap;

static void add_fields(TnBuffer *out, TnClassId class, uint32_t base, unsigned depth);

static bool is_value_type(TnClassId class) {
  uint32_t offset = 0;
  return TN_CALL(tn_clr, get_box_class_layout, class, &offset) == TN_S_OK;
}

/* heap.text holds the path to the field. The class of a field is known only where it is a type
 * argument, which covers the state machines of async methods and most pairs and tuples. */
static void add_field(TnBuffer *out, const TnClassInfo *owner, TnToken field, uint32_t offset,
                      unsigned depth) {
  size_t path_length = heap.text.length;
  if (path_length > 0)
    tn_buffer_append_string(&heap.text, ".");
  int argument = tn_names_append_field(&heap.text, owner->module, field);
  tn_buffer_put_number(out, offset);
  tn_buffer_put_number(out, heap.text.length);
  tn_buffer_append(out, heap.text.data, heap.text.length);
  if (argument >= 0 && (uint32_t)argument < owner->argument_count && depth < MAX_FIELD_DEPTH &&
      is_value_type(owner->arguments[argument]))
    add_fields(out, owner->arguments[argument], offset, depth + 1);
  heap.text.length = path_length;
}

static void add_fields(TnBuffer *out, TnClassId class, uint32_t base, unsigned depth) {
  for (TnClassInfo info; class != 0; class = info.parent) {
    tn_class_get_info(class, &info);
    uint32_t count = 0;
    uint32_t size = 0;
    TN_CALL(tn_clr, get_class_layout, class, NULL, 0, &count, &size);
    TnClrFieldOffset *fields = count > 0 ? calloc(count, sizeof *fields) : NULL;
    if (fields != NULL &&
        TN_CALL(tn_clr, get_class_layout, class, fields, count, &count, &size) >= 0)
      for (uint32_t i = 0; i < count && out->length < MAX_FIELDS_SIZE; i++) {
        if (fields[i].offset % sizeof(TnObject) == 0)
          add_field(out, &info, fields[i].field, base + fields[i].offset, depth);
      }
    free(fields);
  }
}

static uint16_t find_data_offset(TnObject array) {
  uint32_t sizes[TN_CLR_MAX_RANK];
  int32_t lower_bounds[TN_CLR_MAX_RANK];
  const uint8_t *data = array;
  TN_CALL(tn_clr, get_array_object_info, array, TN_CLR_MAX_RANK, sizes, lower_bounds, &data);
  return (uint16_t)(data - array);
}

static Layout define_layout(TnObject object, TnClassId class, uint64_t size_bytes) {
  TnDefinition type = tn_catalog_get_type(class);
  Layout layout = {{type.id, TN_LAYOUT_OBJECT}};
  TnBuffer fields = {0};
  if (type.flags & TN_JOURNAL_ARRAY) {
    layout.kind = TN_LAYOUT_ARRAY;
    size_bytes = layout.data_offset = find_data_offset(object);
  } else if (type.flags & TN_JOURNAL_STRING) {
    layout.kind = TN_LAYOUT_STRING;
  } else {
    add_fields(&fields, class, is_value_type(class) ? sizeof(TnClassId) : 0, 0);
  }
  tn_output_write(TN_RECORD_LAYOUT, TN_NUMBERS(layout.type, layout.kind, size_bytes),
                  tn_buffer_get_bytes(&fields), fields.length);
  tn_buffer_free(&fields);
  tn_map_set(&heap.layouts, class, layout.packed);
  return layout;
}

static void flush_entries(void) {
  if (heap.entries.length > 0)
    tn_output_write(TN_RECORD_OBJECTS, NULL, 0, heap.entries.data, heap.entries.length);
  heap.entries.length = 0;
}

static inline void put(uint64_t number) {
  tn_buffer_put_number(&heap.entries, number);
}

static int32_t add_reference(TnObject object, const TnObject *slot, void *unused) {
  /* An object of a collectible type also refers to its loader, from no field. */
  uintptr_t offset = (uintptr_t)slot - (uintptr_t)heap.object;
  int64_t word = offset < heap.size_bytes ? (int64_t)(offset / TN_JOURNAL_WORD_SIZE) : 0;
  put(tn_journal_fold_sign(word - heap.last_word) << 1);
  put(tn_journal_fold_address((uintptr_t)*slot, heap.last_target));
  heap.last_word = word;
  heap.last_target = (uintptr_t)*slot;
  if (heap.entries.length > RECORD_SIZE)
    flush_entries();
  return true;
}

/* Seeded from addresses that differ in each run and are not recorded, so that a guessed text
 * cannot simply be tried against a hash. */
static uint64_t hash_chars(const TnChar16 *chars, size_t count) {
  enum { CHARS_PER_WORD = sizeof(uint64_t) / sizeof(TnChar16) };
  uint64_t hash = tn_hash_mix(tn_hash_mix((uintptr_t)&heap, (uintptr_t)tn_clr), count);
  uint64_t word = 0;
  for (; count >= CHARS_PER_WORD; count -= CHARS_PER_WORD, chars += CHARS_PER_WORD) {
    memcpy(&word, chars, sizeof word);
    hash = tn_hash_mix(hash, word);
  }
  for (word = 0; count > 0; count--)
    word = word << 16 | *chars++;
  return tn_hash_mix(hash, word);
}

static void describe_string(TnObject string) {
  uint32_t length = tn_object_get_length(string);
  put(tn_journal_round_to_words(heap.size_bytes));
  put(hash_chars(tn_string_get_chars(string), length) >> 8); /* 56 bits take 8 bytes. */
  put(heap.string_values);
  if (heap.string_values) {
    tn_buffer_append_utf16(&heap.text, tn_string_get_chars(string),
                           length < MAX_VALUE_CHARS ? length : MAX_VALUE_CHARS);
    tn_buffer_move_text(&heap.entries, &heap.text);
  }
}

static uint64_t count_zeros_at_end(const uint8_t *data, uint64_t size) {
  static const uint8_t zeros[256];
  uint64_t end = size;
  while (end >= sizeof zeros && memcmp(data + end - sizeof zeros, zeros, sizeof zeros) == 0)
    end -= sizeof zeros;
  while (end > 0 && data[end - 1] == 0)
    end--;
  return size - end;
}

/* An object's size counts the header that lies before its address. */
static void describe_array(TnObject array, uint16_t data_offset) {
  uint64_t data_size = heap.size_bytes - sizeof(void *) - data_offset;
  put(data_size);
  put(tn_object_get_length(array));
  put(count_zeros_at_end(array + data_offset, data_size));
}

static void end_frozen_run(void) {
  if (heap.frozen_start != 0)
    tn_output_write(TN_RECORD_FROZEN_RANGE,
                    TN_NUMBERS(heap.frozen_start, heap.next_address - heap.frozen_start), NULL, 0);
  heap.frozen_start = 0;
}

static void put_gap(TnObject object) {
  put(tn_journal_fold_address((uintptr_t)object, heap.next_address));
  end_frozen_run();
  int32_t frozen = 0;
  TN_CALL(tn_clr, is_frozen_object, object, &frozen);
  if (frozen)
    heap.frozen_start = (uintptr_t)object;
}

void tn_heap_objects_begin(bool string_values) {
  memset(&heap, 0, sizeof heap);
  heap.string_values = string_values;
}

void tn_heap_objects_add(TnObject object, TnClassId class, uint64_t size_bytes,
                         bool has_references) {
  if (class != heap.last_class) {
    heap.last_layout.packed = tn_map_get(&heap.layouts, class);
    if (heap.last_layout.packed == 0)
      heap.last_layout = define_layout(object, class, size_bytes);
    heap.last_class = class;
  }
  Layout layout = heap.last_layout;
  bool has_gap = (uintptr_t)object != heap.next_address;
  put((uint64_t)layout.type << TN_OBJECTS_TYPE_SHIFT | (has_gap ? TN_OBJECTS_HAS_GAP : 0) |
      TN_OBJECTS_IS_OBJECT);
  if (has_gap)
    put_gap(object);
  heap.count++;
  heap.object = object;
  heap.size_bytes = size_bytes;
  heap.next_address =
      (uintptr_t)object + tn_journal_round_to_words(size_bytes) * TN_JOURNAL_WORD_SIZE;
  heap.last_target = (uintptr_t)object;
  heap.last_word = 0;
  if (layout.kind == TN_LAYOUT_STRING)
    describe_string(object);
  else if (layout.kind == TN_LAYOUT_ARRAY)
    describe_array(object, layout.data_offset);
  if (has_references)
    TN_CALL(tn_clr, enumerate_references, object, add_reference, NULL);
  if (heap.entries.length > RECORD_SIZE)
    flush_entries();
}

uint64_t tn_heap_objects_end(void) {
  flush_entries();
  end_frozen_run();
  tn_map_clear(&heap.layouts);
  tn_buffer_free(&heap.entries);
  tn_buffer_free(&heap.text);
  return heap.count;
}
