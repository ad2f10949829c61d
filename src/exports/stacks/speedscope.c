/* A "sampled" profile of speedscope's file-format-schema.json. */
#include <glib/gi18n.h>

#include "analysis/table-output.h"
#include "config.h"
#include "exports/export.h"
#include "exports/stacks/weighted-stacks.h"

static void append_head(GString *text, const TnWeightedStacks *stacks) {
  static const char *const units[] = {
      [TN_UNIT_BYTES] = "bytes", [TN_UNIT_COUNT] = "none", [TN_UNIT_NANOSECONDS] = "nanoseconds"};
  g_string_append(text, "{\"$schema\": \"https://www.speedscope.app/file-format-schema.json\",\n"
                        "\"exporter\": \"Tenure " TN_VERSION "\",\n\"shared\": {\"frames\": [");
  for (guint i = 0; i < stacks->frame_names->len; i++) {
    g_string_append(text, i > 0 ? ",\n{\"name\": " : "\n{\"name\": ");
    tn_json_append_text(text, stacks->frame_names->pdata[i]);
    g_string_append_c(text, '}');
  }
  g_string_append(text, "]},\n\"profiles\": [{\"type\": \"sampled\", \"name\": ");
  tn_json_append_text(text, stacks->title);
  g_string_append_printf(text, ", \"unit\": \"%s\",\n\"weights\": [", units[stacks->unit]);
  guint64 total = 0;
  for (guint i = 0; i < stacks->stacks->len; i++) {
    guint64 weight = tn_weighted_stacks_get_weight(stacks, i);
    g_string_append_printf(text, "%s%" G_GUINT64_FORMAT, i > 0 ? "," : "", weight);
    total += weight;
  }
  g_string_append_printf(
      text, "],\n\"startValue\": 0, \"endValue\": %" G_GUINT64_FORMAT ",\n\"samples\": [", total);
}

static gboolean write_speedscope(const TnQuery *query, GOutputStream *out, GError **error) {
  g_autoptr(TnWeightedStacks) stacks = tn_weighted_stacks_new(query, error);
  if (stacks == NULL)
    return FALSE;
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(guint32));
  append_head(text, stacks);
  for (guint i = 0; i < stacks->stacks->len; i++) {
    tn_weighted_stacks_get_frames(stacks, i, frames);
    g_string_append(text, i > 0 ? ",\n[" : "\n[");
    for (guint depth = frames->len; depth-- > 0;) {
      tn_json_append_number(text, g_array_index(frames, guint32, depth));
      g_string_append_c(text, depth > 0 ? ',' : ']');
    }
    if (!tn_export_drain(query, text, out, error))
      return FALSE;
  }
  return tn_export_drain(query, g_string_append(text, "]}]}\n"), out, error);
}

const TnExport tn_export_speedscope = {"speedscope", N_("Stacks for speedscope"),
                                       ".speedscope.json", TN_STACK_CONTENTS, write_speedscope};
