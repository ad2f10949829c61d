#include "readers/nettrace/universal.h"

gboolean tn_universal_is_system(const TnTraceKind *kind) {
  return kind->provider == TN_PROVIDER_OTHER &&
         g_str_equal(kind->stored.provider, "Universal.System");
}

gboolean tn_universal_is_sample(const TnTraceKind *kind) {
  return kind->provider == TN_PROVIDER_OTHER && g_str_equal(kind->stored.name, "cpu") &&
         g_str_equal(kind->stored.provider, "Universal.Events");
}

static char *dup_text(TnPayload *payload) {
  TnPayload text = tn_payload_take(payload, tn_payload_u16(payload));
  return g_strndup((const char *)text.next, tn_payload_left(&text));
}

void tn_universal_skim(TnTrace *trace, const TnTraceEvent *event) {
  const char *name = event->kind->stored.name;
  TnPayload payload = tn_payload_over(event->payload, event->size);
  gboolean is_symbol = g_str_equal(name, "ProcessSymbol");
  tn_payload_varint(&payload);
  if (g_str_equal(name, "ProcessCreate") || g_str_equal(name, "ExistingProcess")) {
    g_autofree char *image = dup_text(&payload);
    tn_trace_name_process(trace, event->pid, image, NULL);
  }
  if (!is_symbol && !g_str_equal(name, "ProcessMapping"))
    return;
  if (is_symbol)
    tn_payload_varint(&payload);
  guint64 start = tn_payload_varint(&payload), end = tn_payload_varint(&payload);
  if (!is_symbol)
    tn_payload_varint(&payload);
  g_autofree char *text = dup_text(&payload);
  if (!payload.overrun && end > start && *text != '\0')
    (is_symbol ? tn_code_map_add_symbol : tn_code_map_add_image)(
        tn_trace_get_code(trace, event->pid), start, end - start, text);
}
