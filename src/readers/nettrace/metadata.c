#include "readers/nettrace/metadata.h"

char *tn_nettrace_dup_string(TnPayload *payload) {
  TnPayload text = tn_payload_take(payload, tn_payload_varint(payload));
  return g_utf8_make_valid((const char *)text.next, (gssize)tn_payload_left(&text));
}

/* The providers of Linux's own events give the code of one UTF-8 byte to their counted strings. */
static const char *get_type(guint code, gboolean is_universal) {
  if (code == TN_TYPE_CODE_TIME)
    return "systemtime";
  return code == TN_TYPE_CODE_UTF8 && is_universal ? "n8" : tn_event_pipe_get_type(code);
}

static void read_fields(TnPayload *row, gboolean is_universal, guint depth, GString *layout) {
  for (guint count = tn_payload_u16(row); count > 0 && !row->overrun; count--) {
    TnPayload field = tn_payload_take(row, tn_payload_u16(row));
    g_autofree char *name = tn_nettrace_dup_string(&field);
    guint8 shape = tn_payload_u8(&field);
    gboolean is_array = shape == TN_TYPE_CODE_ARRAY || shape == TN_TYPE_CODE_FIXED_ARRAY;
    guint8 code = is_array ? tn_payload_u8(&field) : shape;
    g_autoptr(GString) members = g_string_new(NULL);
    if (code == TN_TYPE_CODE_OBJECT && depth < TN_LAYOUT_MAX_DEPTH)
      read_fields(&field, is_universal, depth + 1, members);
    g_autofree char *length = shape == TN_TYPE_CODE_FIXED_ARRAY
                                  ? g_strdup_printf("%u", tn_payload_u16(&field))
                                  : g_strdup("");
    tn_layout_append(layout, name, is_array ? length : NULL,
                     get_type(code, is_universal && !is_array));
    if (code == TN_TYPE_CODE_OBJECT)
      g_string_append_printf(layout, "%s%s }", members->len > 0 ? " " : "", members->str);
  }
}

static guint8 find_version(TnPayload options) {
  enum { OPCODE = 1, KEYWORDS = 3, TEMPLATE, DESCRIPTION, PAIR, PROVIDER_GUID, LEVEL, VERSION };
  while (tn_payload_left(&options) > 0) {
    guint8 kind = tn_payload_u8(&options);
    if (kind == VERSION)
      return tn_payload_u8(&options);
    if (kind == PAIR)
      tn_payload_skip(&options, tn_payload_varint(&options));
    tn_payload_skip(&options, kind == OPCODE || kind == LEVEL    ? 1
                              : kind == KEYWORDS                 ? 8
                              : kind == PROVIDER_GUID            ? 16
                              : kind >= TEMPLATE && kind <= PAIR ? tn_payload_varint(&options)
                                                                 : G_MAXUINT64);
  }
  return 0;
}

const TnTraceKind *tn_nettrace_read_metadata(TnEventKinds *kinds, TnPayload row,
                                             guint pointer_size) {
  g_autofree char *provider = tn_nettrace_dup_string(&row);
  guint32 id = (guint32)tn_payload_varint(&row);
  g_autofree char *name = tn_nettrace_dup_string(&row);
  g_autoptr(GString) layout = g_string_new(NULL);
  read_fields(&row, g_str_has_prefix(provider, "Universal."), 0, layout);
  guint8 version = find_version(tn_payload_take(&row, tn_payload_u16(&row)));
  return tn_event_kinds_intern(
      kinds, &(TnEventKind){0, provider, name, layout->str, id, version, pointer_size});
}
