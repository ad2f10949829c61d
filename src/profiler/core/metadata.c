#include "profiler/core/metadata.h"

#include "profiler/core/map.h"
#include "profiler/core/os.h"
#include "profiler/core/output.h"

#include <string.h>

/* Offsets in a PE image, from ECMA-335, II.25. */
enum {
  PE_HEADER_PLACE = 0x3c,
  SECTION_COUNT = 6,
  OPTIONAL_HEADER_SIZE = 20,
  OPTIONAL_HEADER = 24,
  MAGIC_32 = 0x10b,
  CLI_DIRECTORY_32 = 208,
  CLI_DIRECTORY_64 = 224,
  SECTION_SIZE = 40,
  SECTION_ADDRESS = 12,
  SECTION_FILE_SIZE = 16,
  SECTION_FILE_OFFSET = 20,
  CLI_METADATA_ADDRESS = 8,
  CLI_METADATA_SIZE = 12,
};

enum { OPEN_READ_ONLY = 0x10, NO_READER = 1 };

/* The runtime has checked its headers before loading it. */
typedef struct {
  const uint8_t *base;
  bool is_flat; /* laid out as in the file */
  const uint8_t *header;
} Image;

static const TnGuid import2 = {
    0xfce5efa0, 0x8bba, 0x4f8e, {0xa0, 0x36, 0x8f, 0x20, 0x22, 0xb0, 0x84, 0x66}};

static TnMetadataDispenser *dispenser;
static TnMap readers; /* by module; a reader or NO_READER */

static uint32_t load(const uint8_t *place, size_t size) {
  uint32_t value = 0;
  memcpy(&value, place, size);
  return value;
}

static const uint8_t *locate(const Image *image, uint32_t address) {
  const uint8_t *section =
      image->header + OPTIONAL_HEADER + load(image->header + OPTIONAL_HEADER_SIZE, 2);
  for (uint32_t left = load(image->header + SECTION_COUNT, 2); left > 0; left--) {
    uint32_t offset = address - load(section + SECTION_ADDRESS, 4);
    if (offset < load(section + SECTION_FILE_SIZE, 4))
      return image->base +
             (image->is_flat ? load(section + SECTION_FILE_OFFSET, 4) + offset : address);
    section += SECTION_SIZE;
  }
  return NULL;
}

static const uint8_t *find_metadata(TnModuleId module, uint32_t *size) {
  Image image = {0};
  uint32_t flags = 0;
  if (TN_CALL(tn_clr, get_module_info, module, &image.base, 0, NULL, NULL, NULL, &flags) < 0 ||
      image.base == NULL || (flags & TN_CLR_MODULE_DYNAMIC) || memcmp(image.base, "MZ", 2) != 0)
    return NULL;
  image.is_flat = flags & TN_CLR_MODULE_FLAT;
  image.header = image.base + load(image.base + PE_HEADER_PLACE, 4);
  const uint8_t *optional = image.header + OPTIONAL_HEADER;
  size_t directory = load(optional, 2) == MAGIC_32 ? CLI_DIRECTORY_32 : CLI_DIRECTORY_64;
  const uint8_t *cli = locate(&image, load(optional + directory, 4));
  if (cli == NULL)
    return NULL;
  *size = load(cli + CLI_METADATA_SIZE, 4);
  return locate(&image, load(cli + CLI_METADATA_ADDRESS, 4));
}

void tn_metadata_init(void) {
  static const TnGuid class = {
      0xe5cb7a31, 0x7512, 0x11d2, {0x89, 0xce, 0x00, 0x80, 0xc7, 0x92, 0xe5, 0xd8}};
  static const TnGuid id = {
      0x809c652e, 0x7396, 0x11d2, {0x97, 0x71, 0x00, 0xa0, 0xc9, 0xb4, 0xd5, 0x0c}};
  TnResult (*create)(const TnGuid *, const TnGuid *, TnMetadataDispenser **) =
      tn_os_find_function(*tn_clr, "MetaDataGetDispenser");
  if (dispenser == NULL && create != NULL)
    create(&class, &id, &dispenser);
}

TnMetadata *tn_metadata_open(TnModuleId module) {
  uint32_t size = 0;
  const uint8_t *bytes = dispenser != NULL ? find_metadata(module, &size) : NULL;
  TnMetadata *reader = NULL;
  if (bytes == NULL ||
      TN_CALL(dispenser, open_memory, bytes, size, OPEN_READ_ONLY, &import2, &reader) < 0)
    return NULL;
  return reader;
}

TnMetadata *tn_metadata_get(TnModuleId module, TnToken token) {
  if (module == 0)
    return NULL;
  uint64_t value = tn_map_get(&readers, module);
  if (value == 0) {
    TnMetadata *opened = tn_metadata_open(module);
    value = opened != NULL ? (uintptr_t)opened : NO_READER;
    tn_map_set(&readers, module, value);
    if (opened == NULL)
      tn_output_write_property("metadata_borrowed", "1");
  }
  /* The image lacks what Hot Reload has added, and an emitted module has none. */
  TnMetadata *reader = (TnMetadata *)value;
  return value != NO_READER && TN_CALL(reader, is_valid_token, token) ? reader
                                                                      : tn_metadata_borrow(module);
}

TnMetadata *tn_metadata_borrow(TnModuleId module) {
  TnMetadata *reader = NULL;
  if (TN_CALL(tn_clr, get_module_metadata, module, 0, &import2, &reader) != TN_S_OK)
    return NULL;
  /* The module keeps it alive, and a reference of ours would outlast an unload. */
  TN_CALL(reader, release);
  return reader;
}

static void close_reader(uint64_t value) {
  if (value > NO_READER)
    TN_CALL((TnMetadata *)value, release);
}

void tn_metadata_forget(TnModuleId module) {
  close_reader(tn_map_get(&readers, module));
  tn_map_set(&readers, module, 0);
}

void tn_metadata_forget_all(void) {
  for (size_t i = 0; i < readers.capacity; i++)
    close_reader(readers.entries[i].value);
  tn_map_clear(&readers);
}
