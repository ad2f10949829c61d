#include "journal/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum { KIND_TEXT, KIND_ALLOCATIONS, KIND_SWITCH, KIND_NUMBER } Kind;

static const struct {
  const char *name;
  Kind kind;
  size_t offset;
} fields[] = {
    {TN_SETTING_SOCKET, KIND_TEXT, offsetof(TnSettings, socket_path)},
    {TN_SETTING_OUTPUT, KIND_TEXT, offsetof(TnSettings, output_path)},
    {TN_SETTING_MAX_BYTES, KIND_NUMBER, offsetof(TnSettings, max_bytes)},
    {TN_SETTING_PROVIDERS, KIND_TEXT, offsetof(TnSettings, providers)},
    {TN_SETTING_ALLOCATIONS, KIND_ALLOCATIONS, offsetof(TnSettings, allocations)},
    {TN_SETTING_PAUSED, KIND_SWITCH, offsetof(TnSettings, paused)},
    {TN_SETTING_SNAPSHOT_AT_EXIT, KIND_SWITCH, offsetof(TnSettings, snapshot_at_exit)},
    {TN_SETTING_SNAPSHOT_INTERVAL_MS, KIND_NUMBER, offsetof(TnSettings, snapshot_interval_ms)},
    {TN_SETTING_SNAPSHOT_HEAP_BYTES, KIND_NUMBER, offsetof(TnSettings, snapshot_heap_bytes)},
    {TN_SETTING_STRING_VALUES, KIND_SWITCH, offsetof(TnSettings, string_values)},
    {TN_SETTING_CHECK_STACKS, KIND_SWITCH, offsetof(TnSettings, check_stacks)},
    {TN_SETTING_CALLS, KIND_SWITCH, offsetof(TnSettings, calls)},
    {TN_SETTING_INCLUDE, KIND_TEXT, offsetof(TnSettings, include)},
    {TN_SETTING_EXCLUDE, KIND_TEXT, offsetof(TnSettings, exclude)},
    {TN_SETTING_TRACE_CALLS, KIND_SWITCH, offsetof(TnSettings, trace_calls)},
    {TN_SETTING_TRACE_VALUES, KIND_SWITCH, offsetof(TnSettings, trace_values)},
};
enum { FIELD_COUNT = sizeof fields / sizeof fields[0] };

const char *tn_record_allocations_get_name(TnRecordAllocations allocations) {
  static const char *const names[] = {"exact", "sampled", "off"};
  return names[allocations];
}

static bool parse_allocations(const char *text, TnRecordAllocations *out) {
  for (TnRecordAllocations mode = 0; mode <= TN_RECORD_ALLOCATIONS_OFF; mode++) {
    if (*text == '\0' || strcmp(text, tn_record_allocations_get_name(mode)) == 0) {
      *out = mode;
      return true;
    }
  }
  return false;
}

static bool parse_value(Kind kind, const char *text, void *out) {
  size_t length = strlen(text);
  switch (kind) {
  case KIND_TEXT:
    if (length < TN_SETTINGS_PATH_SIZE)
      memcpy(out, text, length + 1);
    return length < TN_SETTINGS_PATH_SIZE;
  case KIND_ALLOCATIONS:
    return parse_allocations(text, out);
  case KIND_SWITCH:
    *(bool *)out = *text == '1';
    return length <= 1 && strspn(text, "01") == length;
  case KIND_NUMBER:
    errno = 0;
    *(uint64_t *)out = strtoull(text, NULL, 10);
    return errno != ERANGE && strspn(text, "0123456789") == length;
  }
  return false;
}

bool tn_settings_apply(TnSettings *self, const char *assignment) {
  for (size_t i = 0; i < FIELD_COUNT; i++) {
    size_t length = strlen(fields[i].name);
    if (strncmp(assignment, fields[i].name, length) == 0 && assignment[length] == '=')
      return parse_value(fields[i].kind, assignment + length + 1, (char *)self + fields[i].offset);
  }
  return true;
}

size_t tn_settings_format(const TnSettings *self, char separator, char out[TN_SETTINGS_TEXT_SIZE]) {
  size_t length = 0;
  for (size_t i = 0; i < FIELD_COUNT; i++) {
    const void *field = (const char *)self + fields[i].offset;
    char number[24];
    const char *text = field;
    if (fields[i].kind == KIND_ALLOCATIONS) {
      text = tn_record_allocations_get_name(self->allocations);
    } else if (fields[i].kind == KIND_SWITCH) {
      text = *(const bool *)field ? "1" : "0";
    } else if (fields[i].kind == KIND_NUMBER) {
      (void)snprintf(number, sizeof number, "%" PRIu64, *(const uint64_t *)field);
      text = number;
    }
    length += (size_t)snprintf(out + length, TN_SETTINGS_TEXT_SIZE - length, "%s=%s%c",
                               fields[i].name, text, separator);
  }
  return length;
}
