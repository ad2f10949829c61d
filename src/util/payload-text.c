#include "util/payload-text.h"

void tn_append_utf16(GString *out, TnPayload text) {
  while (tn_payload_left(&text) >= 2) {
    gunichar letter = tn_payload_u16(&text);
    if (letter > 0 && letter < 0x80) {
      g_string_append_c(out, (char)letter);
      continue;
    }
    TnPayload ahead = text;
    gunichar low = tn_payload_u16(&ahead);
    if ((letter & 0xfc00) == 0xd800 && (low & 0xfc00) == 0xdc00) {
      letter = 0x10000 + ((letter & 0x3ff) << 10) + (low & 0x3ff);
      text = ahead;
    }
    g_string_append_unichar(out, letter != 0 && g_unichar_validate(letter) ? letter : 0xfffd);
  }
}

char *tn_payload_dup_utf16(TnPayload *self) {
  GString *text = g_string_new(NULL);
  tn_append_utf16(text, tn_payload_utf16(self));
  return g_string_free(text, FALSE);
}

void tn_format_guid(const guint8 guid[16], char *out) {
  g_snprintf(out, 37, "%08x-%04x-%04x-%02x%02x-%02x%02x%02x%02x%02x%02x",
             (guint)tn_load_uint(guid, 4), (guint)tn_load_uint(guid + 4, 2),
             (guint)tn_load_uint(guid + 6, 2), guid[8], guid[9], guid[10], guid[11], guid[12],
             guid[13], guid[14], guid[15]);
}
