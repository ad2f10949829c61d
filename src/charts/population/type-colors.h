/* The few types that a chart tells apart by colour. */
#pragma once

#include "analysis/facts.h"
#include "charts/base/legend.h"

/* The series after the last type's stands for all the other types. */
typedef struct {
  const TnNames *names;
  guint n_types, n_series;
  TnTypeId types[TN_N_SERIES_COLORS + 1];
  TnInk inks[TN_N_SERIES_COLORS + 1];
  guint8 *series_by_type;
} TnTypeColors;

/* Takes the groups with the highest `scores` above 0. Without those, goes by the weights' bytes. */
void tn_type_colors_init(TnTypeColors *self, const TnNames *names, const TnWeight *by_type,
                         const double *scores);
void tn_type_colors_clear(TnTypeColors *self);

const char *tn_type_colors_get_title(const TnTypeColors *self, guint series);
char *tn_type_colors_dup_label(const TnTypeColors *self, guint series);
/* Selects the series' types, among those of `selection`. */
TnSelection *tn_type_colors_dup_link(const TnTypeColors *self, guint series,
                                     const TnSelection *selection, TnMeasure measure);

/* An entry for each series, in order. */
void tn_type_colors_fill_legend(const TnTypeColors *self, const TnWeight *by_type,
                                const TnSelection *selection, TnMeasure measure, TnLegend *legend);
