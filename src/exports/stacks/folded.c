/* One line for each stack, outermost frame first, as flamegraph.pl and its kin read. */
#include <glib/gi18n.h>

#include "analysis/table-output.h"
#include "exports/export.h"
#include "exports/stacks/weighted-stacks.h"

static gboolean write_folded(const TnQuery *query, GOutputStream *out, GError **error) {
  g_autoptr(TnWeightedStacks) stacks = tn_weighted_stacks_new(query, error);
  if (stacks == NULL)
    return FALSE;
  /* The format has no escapes. */
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < stacks->frame_names->len; i++)
    g_ptr_array_add(names, g_strdelimit(tn_dup_one_line(stacks->frame_names->pdata[i]), ";", ','));

  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(guint32));
  g_autoptr(GString) line = g_string_new(NULL);
  for (guint i = 0; i < stacks->stacks->len; i++) {
    tn_weighted_stacks_get_frames(stacks, i, frames);
    for (guint depth = frames->len; depth-- > 0;) {
      g_string_append(line, names->pdata[g_array_index(frames, guint32, depth)]);
      g_string_append_c(line, depth > 0 ? ';' : ' ');
    }
    g_string_append_printf(line, "%" G_GUINT64_FORMAT "\n",
                           tn_weighted_stacks_get_weight(stacks, i));
    if (!tn_export_drain(query, line, out, error))
      return FALSE;
  }
  return TRUE;
}

const TnExport tn_export_folded = {"folded", N_("Folded stacks for flame graph tools"), ".folded",
                                   TN_STACK_CONTENTS, write_folded};
