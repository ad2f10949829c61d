#include "charts/population/type-colors.h"

#include <glib/gi18n.h>

#include "analysis/population/population.h"
#include "analysis/units.h"

void tn_type_colors_init(TnTypeColors *self, const TnNames *names, const TnWeight *by_type,
                         const double *scores) {
  g_autofree double *bytes = g_new(double, names->n_types);
  for (TnTypeId type = 0; type < names->n_types; type++)
    bytes[type] = (double)by_type[type].amount;
  *self = (TnTypeColors){names, .series_by_type = g_malloc(names->n_types)};
  self->n_series = tn_population_pick_top(scores != NULL ? scores : bytes, names->n_types,
                                          self->types, TN_N_SERIES_COLORS + 1);
  self->n_types = MIN(self->n_series, TN_N_SERIES_COLORS);
  memset(self->series_by_type, (int)self->n_types, names->n_types);
  const char *chosen[TN_N_SERIES_COLORS];
  for (guint series = 0; series < self->n_types; series++) {
    self->series_by_type[self->types[series]] = series;
    chosen[series] = names->types[self->types[series]].name;
  }
  tn_inks_for_names(chosen, self->n_types, self->inks);
  self->inks[self->n_types] = TN_INK_OTHER;
}

void tn_type_colors_clear(TnTypeColors *self) {
  g_clear_pointer(&self->series_by_type, g_free);
}

const char *tn_type_colors_get_title(const TnTypeColors *self, guint series) {
  return series < self->n_types ? self->names->types[self->types[series]].name : _("Other types");
}

char *tn_type_colors_dup_label(const TnTypeColors *self, guint series) {
  const char *title = tn_type_colors_get_title(self, series);
  g_autofree char *label = tn_shorten_type_name(title);
  gboolean stays_whole = series == self->n_types;
  for (guint i = 0; i < self->n_types; i++) {
    g_autofree char *other = tn_shorten_type_name(tn_type_colors_get_title(self, i));
    stays_whole |= i != series && g_str_equal(other, label);
  }
  return g_strdup(stays_whole ? title : label);
}

TnSelection *tn_type_colors_dup_link(const TnTypeColors *self, guint series,
                                     const TnSelection *selection, TnMeasure measure) {
  TnSelection *link = tn_selection_new();
  tn_selection_set(link, TN_FACET_MEASURE, measure);
  if (series < self->n_types) {
    tn_selection_add_pattern(link, TN_FACET_TYPE, tn_type_colors_get_title(self, series));
    return link;
  }
  const char *const *patterns = tn_selection_get_patterns(selection, TN_FACET_TYPE);
  for (; patterns != NULL && *patterns != NULL; patterns++)
    tn_selection_add_pattern(link, TN_FACET_TYPE, *patterns);
  for (guint i = 0; i < self->n_types; i++) {
    g_autofree char *excluded = g_strconcat("!", tn_type_colors_get_title(self, i), NULL);
    tn_selection_add_pattern(link, TN_FACET_TYPE, excluded);
  }
  return link;
}

void tn_type_colors_fill_legend(const TnTypeColors *self, const TnWeight *by_type,
                                const TnSelection *selection, TnMeasure measure, TnLegend *legend) {
  TnWeight sums[TN_N_SERIES_COLORS + 1] = {{0}};
  TnWeight total = {0};
  for (TnTypeId type = 0; type < self->names->n_types; type++) {
    tn_weight_add(&sums[self->series_by_type[type]], &by_type[type]);
    tn_weight_add(&total, &by_type[type]);
  }
  const char *mark = total.samples > 0 ? "~" : "";
  for (guint series = 0; series < self->n_series; series++) {
    g_autofree char *label = tn_type_colors_dup_label(self, series);
    g_autofree char *bytes = tn_format_bytes((gint64)sums[series].amount);
    g_autofree char *objects = tn_format_count((gint64)sums[series].count);
    g_autofree char *value = g_strconcat(mark, bytes, NULL);
    TnLegendEntry *entry = tn_legend_add(legend, self->inks[series], label, value);
    entry->share = (double)sums[series].amount / (double)total.amount;
    entry->pick = (TnPick){g_strdup(tn_type_colors_get_title(self, series)),
                           g_strdup_printf(_("Bytes: %s\nObjects: %s%s"), value, mark, objects),
                           tn_type_colors_dup_link(self, series, selection, measure)};
  }
}
