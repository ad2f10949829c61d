#include "profiler/calls/module-scan.h"

#include "profiler/calls/filter.h"
#include "profiler/core/output.h"

#include <string.h>

enum {
  MAX_CHARS = 1024,
  MAX_NESTING = 32,
  BATCH_SIZE = 64,
  /* Names are sent for suggestions: of the first methods, and after that mostly of types. */
  MAX_OFFERED_METHODS = 5000,
  MAX_OFFERED_BYTES = 2 << 20,
  NAMES_RECORD_SIZE = 64 << 10,
};

typedef struct {
  TnMetadata *metadata;
  void (*choose)(TnToken method, void *data);
  void *data;
  TnBuffer part;   /* one name as it is in the metadata */
  TnBuffer name;   /* of the type, and then of its method */
  TnBuffer holder; /* the method for which the compiler made this type, if it did */
  TnBuffer offers;
} Scan;

static TnChar16 chars[MAX_CHARS];
static size_t offered_methods, offered_bytes;

static const char *get_text(TnBuffer *buffer) {
  if (!tn_buffer_reserve(buffer, 1))
    return "";
  buffer->data[buffer->length] = '\0';
  return (const char *)buffer->data;
}

static const char *convert_chars(Scan *self, TnResult result, const uint32_t *length) {
  self->part.length = 0;
  if (result >= 0 && *length > 0)
    tn_buffer_append_utf16(&self->part, chars, (*length < MAX_CHARS ? *length : MAX_CHARS) - 1);
  return get_text(&self->part);
}

/* What C# makes for a method is named like <Load>d__3, <Load>b__0 or <<Load>b__0>d. */
static void append_holder(TnBuffer *out, const char *name) {
  name += strspn(name, "<");
  tn_buffer_append(out, name, strcspn(name, ">"));
}

static void name_type(Scan *self, TnToken type) {
  TnToken chain[MAX_NESTING] = {type};
  size_t count = 1;
  while (count < MAX_NESTING &&
         TN_CALL(self->metadata, get_enclosing_type, chain[count - 1], &chain[count]) == TN_S_OK)
    count++;
  self->name.length = self->holder.length = 0;
  while (count-- > 0 && self->holder.length == 0) {
    uint32_t length = 0;
    const char *part = convert_chars(self,
                                     TN_CALL(self->metadata, get_type_props, chain[count], chars,
                                             MAX_CHARS, &length, NULL, NULL),
                                     &length);
    if (*part == '<' && self->name.length > 0) {
      append_holder(&self->holder, part);
    } else {
      tn_buffer_append(&self->name, part, strcspn(part, "`"));
      tn_buffer_append_string(&self->name, ".");
    }
  }
}

static void send_offers(Scan *self) {
  if (self->offers.length > 0 && tn_filter_is_wanting()) {
    tn_output_write(TN_RECORD_CALL_NAMES, NULL, 0, self->offers.data, self->offers.length);
    offered_bytes += self->offers.length;
  }
  self->offers.length = 0;
}

static void offer(Scan *self, size_t length) {
  if (offered_bytes > MAX_OFFERED_BYTES || memchr(self->name.data, '<', length) != NULL)
    return;
  tn_buffer_put_number(&self->offers, length);
  tn_buffer_append(&self->offers, self->name.data, length);
  if (self->offers.length > NAMES_RECORD_SIZE)
    send_offers(self);
}

static void scan_method(Scan *self, TnToken method) {
  uint32_t length = 0;
  const char *part = convert_chars(self,
                                   TN_CALL(self->metadata, get_method_props, method, NULL, chars,
                                           MAX_CHARS, &length, NULL, NULL, NULL, NULL, NULL),
                                   &length);
  size_t type_length = self->name.length;
  if (self->holder.length > 0)
    tn_buffer_append(&self->name, self->holder.data, self->holder.length);
  else if (*part == '<')
    append_holder(&self->name, part);
  else
    tn_buffer_append_string(&self->name, part);
  if (tn_filter_chooses(get_text(&self->name)))
    self->choose(method, self->data);
  offer(self, self->name.length);
  offered_methods++;
  self->name.length = type_length;
}

static void scan_type(Scan *self, TnToken type) {
  name_type(self, type);
  if (self->name.is_short)
    return;
  offer(self, self->name.length - 1);
  if (!tn_filter_may_choose_in(get_text(&self->name)) &&
      (offered_methods > MAX_OFFERED_METHODS || !tn_filter_is_wanting()))
    return;
  void *enumerator = NULL;
  TnToken methods[BATCH_SIZE];
  uint32_t count = 0;
  while (TN_CALL(self->metadata, enum_methods, &enumerator, type, methods, BATCH_SIZE, &count) ==
         TN_S_OK) {
    for (uint32_t i = 0; i < count; i++)
      scan_method(self, methods[i]);
  }
  TN_CALL(self->metadata, close_enum, enumerator);
}

void tn_module_scan(TnMetadata *metadata, void (*choose)(TnToken method, void *data), void *data) {
  Scan self = {metadata, choose, data};
  void *enumerator = NULL;
  TnToken type = 0;
  uint32_t count = 0;
  while (TN_CALL(metadata, enum_types, &enumerator, &type, 1, &count) == TN_S_OK)
    scan_type(&self, type);
  TN_CALL(metadata, close_enum, enumerator);
  send_offers(&self);
  tn_buffer_free(&self.part);
  tn_buffer_free(&self.name);
  tn_buffer_free(&self.holder);
  tn_buffer_free(&self.offers);
}
