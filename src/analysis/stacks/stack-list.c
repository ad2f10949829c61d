#include "analysis/stacks/stack-list.h"

#include <glib/gi18n.h>

#include "analysis/stacks/profile.h"

enum { TYPE, FRAMES, COUNT, AMOUNT, N_COLUMNS };

static TnTable *new_table(const TnProfile *profile) {
  const TnMeasureInfo *info = tn_measure_get_info(profile->spec.measure);
  TnColumn all[] = {
      [TYPE] = {"type", N_("Type"), TN_CELL_TEXT, 0, TN_FACET_TYPE},
      [FRAMES] = {"frames", N_("Stack"), TN_CELL_STACK, 0, TN_FACET_STACK},
      [COUNT] = {info->count_key, info->count_title, TN_CELL_COUNT, TN_COLUMN_ESTIMATE},
      [AMOUNT] = {"bytes", N_("Bytes"), TN_CELL_BYTES, TN_COLUMN_ESTIMATE},
  };
  if (profile->spec.measure == TN_MEASURE_ASSEMBLIES)
    all[TYPE].title = N_("Assembly");
  else if (!info->of_objects)
    all[TYPE].flags = TN_COLUMN_HIDDEN;
  if (profile->spec.measure == TN_MEASURE_CALLS)
    all[AMOUNT] = (TnColumn){"exclusive_ms", N_("Own Time"), TN_CELL_TIME};
  if (profile->spec.measure == TN_MEASURE_BLOCKED)
    all[AMOUNT] = (TnColumn){"exclusive_blocked_ms", N_("Own Blocked"), TN_CELL_TIME};
  if (!profile->strands[0].has_amount)
    all[AMOUNT].flags = TN_COLUMN_HIDDEN;
  all[profile->strands[0].has_amount ? AMOUNT : COUNT].flags |= TN_COLUMN_WEIGHT;
  g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(TnColumn));
  return tn_profile_new_table(profile, g_array_append_vals(columns, all, N_COLUMNS));
}

TnTable *tn_stack_list_new_table(const TnQuery *query, GError **error) {
  TnProfileSpec spec = {tn_query_get_measure(query), TN_LABEL_FUNCTION, TN_LEAVES_SITES};
  g_autoptr(TnProfile) profile = tn_profile_new(query, &spec, error);
  if (profile == NULL)
    return NULL;
  TnTable *table = new_table(profile);
  const TnPathTree *tree = profile->tree;
  for (guint32 node = 1; node < tree->n_nodes; node++) {
    if (tree->own[0][node] == 0 && tree->own[1][node] == 0)
      continue;
    const TnLabel *label = tn_profile_get_label(profile, tree->nodes[node].key);
    tn_table_add_row(table, (TnCell[]){[TYPE].text = label->is_leaf ? label->name : NULL,
                                       [FRAMES].integer = tree->nodes[node].origin,
                                       [COUNT].integer = tree->own[0][node],
                                       [AMOUNT].integer = tree->own[1][node]});
  }
  tn_table_sort(table, profile->strands[0].has_amount ? AMOUNT : COUNT, TRUE);
  return table;
}
