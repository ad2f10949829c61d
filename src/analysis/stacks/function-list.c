/* Figures by name: of one recording for function-list.h, and of two for comparison.h. */
#include "analysis/stacks/function-list.h"

#include <glib/gi18n.h>

#include "analysis/counted-functions.h"
#include "analysis/source/source-index.h"
#include "analysis/stacks/comparison.h"
#include "analysis/stacks/figures.h"

static gboolean is_wanted(const TnFigures *figures, const TnLabel *label, const TnCell *cells,
                          TnCompareFlags flags) {
  if ((flags & (label->is_leaf ? TN_COMPARE_TYPES : TN_COMPARE_FUNCTIONS)) == 0)
    return FALSE;
  /* Every third cell of a comparison is a difference. */
  guint step = (flags & TN_COMPARE_UNCHANGED) != 0 ? 1 : 3;
  for (guint i = step - 1; i < figures->n_cells; i += step) {
    if (cells[i].integer != 0 && cells[i].integer != TN_UNKNOWN)
      return TRUE;
  }
  return FALSE;
}

enum { KIND, MODULE, LINKS, PLACE = LINKS + TN_N_LINK_COLUMNS }; /* after the figures */

static GArray *new_columns(const TnProfileSpec *spec, TnProfile *profile, TnColumn name,
                           TnFigures *figures) {
  const TnColumn others[] = {
      {"kind", N_("Kind"), TN_CELL_TEXT, spec->compares ? TN_COLUMN_DETAIL : TN_COLUMN_HIDDEN},
      {spec->frames != TN_LABEL_MODULE ? "module" : "same_module", N_("Module"), TN_CELL_TEXT,
       spec->frames != TN_LABEL_MODULE ? TN_COLUMN_DETAIL : TN_COLUMN_HIDDEN},
  };
  GArray *columns = g_array_new(FALSE, FALSE, sizeof(TnColumn));
  g_array_append_val(columns, name);
  tn_figures_init(figures, profile, TN_FIGURES_BY_EXCLUSIVE, columns);
  g_array_append_vals(columns, others, G_N_ELEMENTS(others));
  g_array_append_vals(columns, tn_link_columns, TN_N_LINK_COLUMNS);
  return columns;
}

static TnTable *new_table(const TnQuery *query, const TnProfileSpec *spec, TnColumn name,
                          TnCompareFlags flags, GError **error) {
  g_autoptr(TnProfile) profile = tn_profile_new(query, spec, error);
  g_autoptr(TnSourceIndex) index = profile != NULL ? tn_source_index_new(query, error) : NULL;
  if (index == NULL)
    return NULL;
  g_auto(TnFigures) figures = {0};
  g_autoptr(GArray) columns = new_columns(spec, profile, name, &figures);
  gboolean has_places = spec->frames == TN_LABEL_FUNCTION && !spec->compares;
  if (has_places)
    tn_source_index_append_columns(index, TRUE, columns);
  TnTable *table = tn_profile_new_table(profile, columns);
  if (spec->compares)
    tn_figures_note_total_change(&figures, table);

  g_autofree guint32 *keys = tn_path_tree_dup_keys(profile->tree);
  tn_figures_sum(&figures, keys, profile->labels->len);
  for (guint32 key = 0; key < profile->labels->len; key++) {
    const TnLabel *label = tn_profile_get_label(profile, key);
    TnCell cells[1 + TN_MAX_FIGURE_CELLS + PLACE + TN_N_PLACE_COLUMNS] = {{.text = label->name}};
    TnCell *after = cells + 1 + figures.n_cells;
    tn_figures_fill_group(&figures, key, cells + 1);
    after[KIND].text = tn_label_kind_get_name(label->kind);
    after[MODULE].text = label->module;
    tn_label_fill_link_cells(label, after + LINKS);
    gboolean is_rest = name.facet != TN_FACET_NONE && label->pattern == NULL;
    g_autofree char *place G_GNUC_UNUSED =
        tn_source_index_fill_cells(index, label->name, after + PLACE);
    if (has_places && profile->timed && !tn_is_framework(label->name, label->module))
      tn_source_index_explain(index, label->module, table);
    if (!is_wanted(&figures, label, cells + 1, flags))
      continue;
    if (is_rest && tn_measure_is_filtered(spec->measure, query->recording))
      tn_table_add_note(table, _("What was allocated outside the counted methods is left out; the "
                                 "measure of allocations has it."));
    else if (is_rest && spec->my_code)
      tn_table_add_note(table, _("Stacks without any of your code are left out."));
    else
      tn_table_add_row(table, cells);
  }
  tn_table_sort_by_magnitude(table, 1 + figures.weight_cell);
  return table;
}

TnTable *tn_function_list_new_table(const TnQuery *query, TnLabelKind kind, gboolean my_code,
                                    GError **error) {
  TnProfileSpec spec = {tn_query_get_measure_time_first(query), kind, .companions = TRUE,
                        .my_code = my_code};
  const char *title = kind == TN_LABEL_MODULE  ? N_("Module")
                      : kind == TN_LABEL_CLASS ? N_("Class")
                                               : N_("Function");
  TnFacet facet = kind == TN_LABEL_FUNCTION ? TN_FACET_FUNCTION : TN_FACET_NONE;
  return new_table(
      query, &spec,
      (TnColumn){tn_label_kind_get_name(kind), title, TN_CELL_TEXT, TN_COLUMN_UNLINKED, facet},
      TN_COMPARE_FUNCTIONS | TN_COMPARE_UNCHANGED, error);
}

TnTable *tn_comparison_new_table(const TnQuery *query, TnCompareFlags flags, GError **error) {
  gboolean has_types = (flags & TN_COMPARE_TYPES) != 0;
  TnProfileSpec spec = {tn_query_get_measure_time_first(query),
                        TN_LABEL_FUNCTION,
                        has_types ? TN_LEAVES_SITES : TN_LEAVES_NONE,
                        .companions = (flags & TN_COMPARE_FUNCTIONS) != 0,
                        .compares = TRUE,
                        .my_code = (flags & TN_COMPARE_MY_CODE) != 0};
  TnFacet facet = !has_types ? TN_FACET_FUNCTION : !spec.companions ? TN_FACET_TYPE : TN_FACET_NONE;
  return new_table(query, &spec,
                   (TnColumn){"name", N_("Name"), TN_CELL_TEXT, TN_COLUMN_UNLINKED, facet}, flags,
                   error);
}
