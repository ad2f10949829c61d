/* The selected objects, counted by class of size or age, and by type. */
#pragma once

#include "analysis/facts.h"

typedef struct {
  guint class;
  TnTypeId type; /* a group */
  TnWeight weight;
} TnHistogramCell;

typedef struct {
  TnMeasure measure;
  const TnNames *names;
  gboolean by_age;
  /* Class i is [edges[i], edges[i + 1]), in bytes or nanoseconds. */
  GArray *edges;
  /* Between marks only: what each class is called. */
  GPtrArray *titles;
  /* The TnHistogramCells that are not empty, by class and then by falling bytes. */
  GArray *cells;
  TnWeight total;
} TnHistogram;

/* Classes start at 8 bytes, after one for anything smaller, and double in `steps` steps. */
TnHistogram *tn_histogram_new_by_size(const TnQuery *query, TnMeasure measure, guint steps,
                                      GError **error);

enum { TN_AGE_STEP_AUTOMATIC = 0, TN_AGE_STEP_DOUBLING = -1, TN_AGE_STEP_MARKS = -2 };

/* `step_ns` is the width of a class, or one of the above. */
TnHistogram *tn_histogram_new_by_age(const TnQuery *query, TnMeasure measure, gint64 step_ns,
                                     GError **error);

void tn_histogram_free(TnHistogram *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnHistogram, tn_histogram_free)

static inline gint64 tn_histogram_get_edge(const TnHistogram *self, guint index) {
  return g_array_index(self->edges, gint64, index);
}

/* A row for each cell, largest first. The table takes the histogram over. */
TnTable *tn_histogram_into_table(TnHistogram *self, TnRecording *recording);
const TnHistogram *tn_histogram_from_table(const TnTable *table);
