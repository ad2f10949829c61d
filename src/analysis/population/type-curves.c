#include "analysis/population/type-curves.h"

#include "analysis/population/population.h"

typedef struct {
  TnTypeCurves *result;
  const TnOutline *outline;
  TnTick instant;
  gint64 end_ns;
  guint64 **changes_by_type; /* by group and then tick; NULL for a type without a curve */
  TnAgeSum *scores;          /* exact, so that the order of the facts does not matter */
} Counter;

static TnTypeId get_group(const TnNames *names, const TnFact *fact) {
  return names->types[names->sites[fact->site].type].group;
}

static gboolean is_live(const Counter *counter, const TnFact *fact) {
  return fact->tick < counter->instant &&
         (fact->end_tick == 0 || fact->end_tick >= counter->instant);
}

static guint classify(const TnFact *fact, gpointer counter) {
  return fact->end_tick != 0 ? (guint)is_live(counter, fact) : TN_CLASS_APART;
}

static void count_scores(const TnFact *facts, gsize n_facts, gpointer data) {
  const Counter *counter = data;
  TnTypeCurves *self = counter->result;
  const TnTickInfo *ticks = counter->outline->ticks;
  for (const TnFact *fact = facts; fact < facts + n_facts; fact++) {
    TnTypeId type = get_group(self->names, fact);
    gint64 stay_ns =
        fact->end_tick != 0 ? fact->age_ns : counter->end_ns - ticks[fact->tick].time_ns;
    counter->scores[type] += (TnAgeSum)fact->weight.amount * (guint64)stay_ns;
    if (is_live(counter, fact))
      tn_weight_add(&self->live[type], &fact->weight);
  }
}

static void count_changes(const TnFact *facts, gsize n_facts, gpointer data) {
  const Counter *counter = data;
  for (const TnFact *fact = facts; fact < facts + n_facts; fact++) {
    guint64 *changes = counter->changes_by_type[get_group(counter->result->names, fact)];
    if (changes == NULL)
      continue;
    changes[fact->tick] += fact->weight.amount;
    changes[fact->end_tick] -= fact->end_tick != 0 ? fact->weight.amount : 0;
  }
}

static guint8 *group_sites(const TnNames *names, const TnTypeId *types, guint n_types) {
  G_STATIC_ASSERT(TN_MAX_TYPE_CURVES <= TN_MAX_SITE_GROUPS);
  guint8 *groups = memset(g_malloc(names->n_sites), TN_MAX_SITE_GROUPS, names->n_sites);
  for (TnSiteId site = 0; site < names->n_sites; site++)
    for (guint i = 0; i < n_types; i++)
      if (names->types[names->sites[site].type].group == types[i])
        groups[site] = i;
  return groups;
}

static TnCurve *add_up(const TnOutline *outline, const guint64 *changes) {
  GArray *points = g_array_new(FALSE, FALSE, sizeof(TnCurvePoint));
  guint64 bytes = 0;
  for (TnTick tick = 0; tick < outline->n_ticks; tick++) {
    bytes += changes[tick];
    if (tick == 0 || changes[tick] != 0)
      g_array_append_val(points, ((TnCurvePoint){outline->ticks[tick].time_ns, (gint64)bytes}));
  }
  return tn_curve_new(points, TN_CURVE_STEPS);
}

TnTypeCurves *tn_type_curves_new(const TnQuery *query, gint64 instant_ns, GError **error) {
  const TnOutline *outline = tn_recording_get_outline(query->recording);
  const TnNames *names = tn_recording_get_names(query->recording, error);
  if (names == NULL)
    return NULL;
  g_autoptr(TnTypeCurves) self = g_new(TnTypeCurves, 1);
  *self = (TnTypeCurves){names, g_new0(double, names->n_types), g_new0(TnWeight, names->n_types)};
  g_autofree guint64 **changes_by_type = g_new0(guint64 *, names->n_types);
  g_autofree TnAgeSum *scores = g_new0(TnAgeSum, names->n_types);
  Counter counter = {self,
                     outline,
                     tn_recording_find_tick(query->recording, instant_ns),
                     tn_population_get_end_ns(outline),
                     changes_by_type,
                     scores};
  if (!tn_facts_scan_merged(query, TN_MEASURE_ALLOCATED, &(TnMerging){classify, .keeps_ages = TRUE},
                            count_scores, &counter, error))
    return NULL;
  for (TnTypeId type = 0; type < names->n_types; type++)
    self->scores[type] = (double)scores[type];

  TnTypeId types[TN_MAX_TYPE_CURVES];
  guint n_curves = tn_population_pick_top(self->scores, names->n_types, types, TN_MAX_TYPE_CURVES);
  g_autofree guint64 *changes = g_new0(guint64, (gsize)n_curves * outline->n_ticks);
  for (gsize i = 0; i < n_curves; i++)
    changes_by_type[types[i]] = changes + i * outline->n_ticks;
  g_autofree guint8 *groups = group_sites(names, types, n_curves);
  if (!tn_facts_scan_merged(query, TN_MEASURE_ALLOCATED, &(TnMerging){.site_groups = groups},
                            count_changes, &counter, error))
    return NULL;
  for (guint i = 0; i < n_curves; i++)
    self->curves[i] = add_up(outline, changes_by_type[types[i]]);
  return g_steal_pointer(&self);
}

void tn_type_curves_free(TnTypeCurves *self) {
  for (guint i = 0; i < TN_MAX_TYPE_CURVES; i++)
    tn_curve_free(self->curves[i]);
  g_free(self->scores);
  g_free(self->live);
  g_free(self);
}
