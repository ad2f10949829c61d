#include "reports/clr-log/type-series.h"

#include "base/order.h"

#include <glib/gi18n.h>

typedef struct {
  TnTypeSeries *series;
  TnTypeGrouping grouping;
  TnTypeRow **by_type;
  guint point;          /* the one being added up */
  TnTick *sorted_ticks; /* of live objects */
} Builder;

static void clear_builder(Builder *self) {
  g_clear_pointer(&self->series, tn_type_series_free);
  g_free(self->by_type);
  g_free(self->sorted_ticks);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Builder, clear_builder)

/* With a spare weight, past the last point. */
static TnTypeRow *new_row(const TnTypeSeries *series, TnTypeId type) {
  TnTypeRow *row = g_malloc0(sizeof *row + (series->n_points + 1) * sizeof *row->weights);
  row->type = type;
  return row;
}

static gboolean begin(Builder *self, const TnQuery *query, guint n_points, GError **error) {
  if (n_points > TN_TYPE_SERIES_MAX_POINTS) {
    tn_fail(error, TN_ERROR_LIMIT,
            _("this report takes at most %d marks or snapshots; choose a time range"),
            TN_TYPE_SERIES_MAX_POINTS);
    return FALSE;
  }
  const TnNames *names = tn_recording_get_names(query->recording, error);
  if (names == NULL)
    return FALSE;
  self->series = g_new(TnTypeSeries, 1);
  *self->series = (TnTypeSeries){names, n_points, NULL, g_ptr_array_new_with_free_func(g_free)};
  self->series->total = new_row(self->series, 0);
  self->by_type = g_new0(TnTypeRow *, names->n_types);
  return TRUE;
}

static TnTypeRow *get_row(Builder *self, TnSiteId site) {
  const TnNames *names = self->series->names;
  TnTypeId type = names->sites[site].type;
  if (self->grouping == TN_TYPES_BY_NAME)
    type = names->types[type].group;
  if (self->by_type[type] == NULL)
    g_ptr_array_add(self->series->rows, self->by_type[type] = new_row(self->series, type));
  return self->by_type[type];
}

static int compare_rows(gconstpointer first, gconstpointer second) {
  const TnTypeRow *a = *(TnTypeRow *const *)first, *b = *(TnTypeRow *const *)second;
  if (a->rank != b->rank)
    return TN_COMPARE(b->rank, a->rank);
  return TN_COMPARE(a->type, b->type);
}

static TnTypeSeries *finish(Builder *self) {
  TnTypeSeries *series = g_steal_pointer(&self->series);
  for (guint i = 0; i < series->rows->len; i++) {
    TnTypeRow *row = series->rows->pdata[i];
    row->rank = row->weights[0].amount;
    for (guint point = 0; point < series->n_points; point++)
      tn_weight_add(&series->total->weights[point], &row->weights[point]);
  }
  g_ptr_array_sort(series->rows, compare_rows);
  return series;
}

static gboolean add_point(Builder *self, const TnQuery *query, TnMeasure measure, GError **error) {
  g_autoptr(TnWeights) weights = tn_weights_new(query, measure, error);
  if (weights == NULL)
    return FALSE;
  for (TnSiteId site = 0; site < weights->names->n_sites; site++)
    if (weights->by_site[site].count > 0)
      tn_weight_add(&get_row(self, site)->weights[self->point], &weights->by_site[site]);
  self->point++;
  return TRUE;
}

TnTypeSeries *tn_type_series_new_total(const TnQuery *query, TnMeasure measure,
                                       TnTypeGrouping grouping, GError **error) {
  g_auto(Builder) self = {.grouping = grouping};
  return begin(&self, query, 1, error) && add_point(&self, query, measure, error) ? finish(&self)
                                                                                  : NULL;
}

TnTypeSeries *tn_type_series_new_snapshots(const TnQuery *query, const guint *numbers,
                                           guint n_points, TnTypeGrouping grouping,
                                           GError **error) {
  g_auto(Builder) self = {.grouping = grouping};
  if (!begin(&self, query, n_points, error))
    return NULL;
  g_autoptr(TnSelection) selection = tn_selection_copy(query->selection);
  TnQuery of_snapshot = {query->recording, NULL, selection, query->cancellable};
  for (guint point = 0; point < n_points; point++) {
    tn_selection_set(selection, TN_FACET_SNAPSHOT, numbers[point]);
    if (!add_point(&self, &of_snapshot, TN_MEASURE_SNAPSHOT, error))
      return NULL;
  }
  return finish(&self);
}

static guint count_ticks_before(const Builder *self, guint64 tick) {
  return TN_BISECT(i, 0, self->series->n_points, self->sorted_ticks[i] < tick);
}

/* Its objects are alive at the sorted ticks from the one returned up to `out_end`. */
static guint find_life(const Builder *self, const TnFact *fact, guint *out_end) {
  *out_end =
      fact->end_tick != 0 ? count_ticks_before(self, fact->end_tick) : self->series->n_points;
  return count_ticks_before(self, (guint64)fact->tick + 1);
}

static guint classify(const TnFact *fact, gpointer data) {
  const Builder *self = data;
  guint end, first = find_life(self, fact, &end);
  return first < end
             ? MIN((guint64)(end - first - 1) * self->series->n_points + first, TN_CLASS_APART)
             : TN_CLASS_UNWANTED;
}

/* Each row first holds how its weight changes from one sorted tick to the next. */
static void add_lives(const TnFact *facts, gsize n_facts, gpointer data) {
  Builder *self = data;
  for (const TnFact *fact = facts; fact < facts + n_facts; fact++) {
    guint end, first = find_life(self, fact, &end);
    if (first >= end)
      continue;
    TnTypeRow *row = get_row(self, fact->site);
    tn_weight_add(&row->weights[first], &fact->weight);
    tn_weight_add(&row->weights[end], &(TnWeight){-fact->weight.count, -fact->weight.amount});
  }
}

static int compare_ticks(const void *first, const void *second) {
  TnTick a = *(const TnTick *)first, b = *(const TnTick *)second;
  return TN_COMPARE(a, b);
}

TnTypeSeries *tn_type_series_new_live(const TnQuery *query, const TnTick *ticks, guint n_points,
                                      TnTypeGrouping grouping, GError **error) {
  g_auto(Builder) self = {.grouping = grouping};
  if (!tn_recording_require(query->recording, TN_CONTENTS_SURVIVAL, error) ||
      !tn_recording_require(query->recording, TN_CONTENTS_ALLOCATIONS, error) ||
      !begin(&self, query, n_points, error))
    return NULL;
  self.sorted_ticks = g_memdup2(ticks, n_points * sizeof *ticks);
  qsort(self.sorted_ticks, n_points, sizeof *ticks, compare_ticks);
  if (!tn_facts_scan_survivors(query, self.sorted_ticks, n_points, &(TnMerging){classify},
                               add_lives, &self, error))
    return NULL;
  g_autofree TnWeight *sums = g_new(TnWeight, n_points);
  for (guint i = 0; i < self.series->rows->len; i++) {
    TnTypeRow *row = self.series->rows->pdata[i];
    TnWeight sum = {0};
    for (guint point = 0; point < n_points; point++) {
      tn_weight_add(&sum, &row->weights[point]);
      sums[point] = sum;
    }
    for (guint point = 0; point < n_points; point++)
      row->weights[point] = sums[count_ticks_before(&self, ticks[point])];
  }
  return finish(&self);
}

void tn_type_series_free(TnTypeSeries *self) {
  g_ptr_array_unref(self->rows);
  g_free(self->total);
  g_free(self);
}

void tn_type_series_sort_by_growth(TnTypeSeries *self) {
  for (guint i = 0; i < self->rows->len; i++) {
    TnTypeRow *row = self->rows->pdata[i];
    row->rank = row->weights[1].amount - row->weights[0].amount;
  }
  g_ptr_array_sort(self->rows, compare_rows);
}
