#include "analysis/population/lifetimes.h"

#include <glib/gi18n.h>

enum { UNCOLLECTED, FREED_0, FREED_1, FREED_2, FREED_LARGE, FREED_PINNED, FREED_UNKNOWN, ALIVE };
#define N_OUTCOMES (ALIVE + 1)

const TnOutcome tn_outcomes[] = {
    [UNCOLLECTED] = {"uncollected_bytes", "uncollected_objects", N_("Not Yet Collected"),
                     TN_FATE_UNCOLLECTED, -1},
    [FREED_0] = {"gen0_bytes", "gen0_objects", N_("Freed in Gen 0"), TN_FATE_FREED,
                 TN_GENERATION_0},
    [FREED_1] = {"gen1_bytes", "gen1_objects", N_("Freed in Gen 1"), TN_FATE_FREED,
                 TN_GENERATION_1},
    [FREED_2] = {"gen2_bytes", "gen2_objects", N_("Freed in Gen 2"), TN_FATE_FREED,
                 TN_GENERATION_2},
    [FREED_LARGE] = {"large_bytes", "large_objects", N_("Freed Large"), TN_FATE_FREED,
                     TN_GENERATION_LARGE},
    [FREED_PINNED] = {"pinned_bytes", "pinned_objects", N_("Freed Pinned"), TN_FATE_FREED,
                      TN_GENERATION_PINNED},
    [FREED_UNKNOWN] = {"unknown_bytes", "unknown_objects", N_("Freed Elsewhere"), TN_FATE_FREED,
                       TN_GENERATION_UNKNOWN},
    [ALIVE] = {"alive_bytes", "alive_objects", N_("Still Alive"), TN_FATE_SURVIVING, -1},
    [N_OUTCOMES] = {NULL},
};

/* Each outcome then has two columns: bytes and objects. */
enum { TYPE, OBJECTS, BYTES, SURVIVED_OBJECTS, SURVIVED_BYTES, SURVIVED_SHARE, MEAN_AGE, OUTCOMES };
#define N_COLUMNS (OUTCOMES + 2 * N_OUTCOMES)

typedef struct {
  TnWeight outcomes[N_OUTCOMES];
  TnAgeSum freed_age_sum_ns;
} Lifetimes;

typedef struct {
  const TnNames *names;
  Lifetimes *by_type;
} Counter;

static guint get_outcome(const TnFact *fact, gpointer unused) {
  if (fact->end_tick == 0)
    return fact->generation == TN_GENERATION_0 ? UNCOLLECTED : ALIVE;
  return MIN(FREED_0 + fact->generation, FREED_UNKNOWN);
}

static void count(const TnFact *facts, gsize n_facts, gpointer data) {
  const Counter *counter = data;
  const TnNames *names = counter->names;
  for (const TnFact *fact = facts; fact < facts + n_facts; fact++) {
    Lifetimes *type = &counter->by_type[names->types[names->sites[fact->site].type].group];
    tn_weight_add(&type->outcomes[get_outcome(fact, NULL)], &fact->weight);
    if (fact->end_tick != 0)
      type->freed_age_sum_ns += (TnAgeSum)(guint64)fact->age_ns * fact->weight.count;
  }
}

static TnTable *new_empty_table(TnRecording *recording) {
  TnColumn columns[N_COLUMNS] = {
      {"type", N_("Type"), TN_CELL_TEXT, 0, TN_FACET_TYPE},
      {"objects", N_("Objects"), TN_CELL_COUNT, TN_COLUMN_DETAIL},
      {"bytes", N_("Allocated"), TN_CELL_BYTES},
      {"survived_objects", N_("Objects That Survived"), TN_CELL_COUNT, TN_COLUMN_DETAIL},
      {"survived_bytes", N_("Survived"), TN_CELL_BYTES, TN_COLUMN_WEIGHT},
      {"survived_share", N_("Survival Rate"), TN_CELL_SHARE},
      {"mean_lifetime_ms", N_("Mean Lifetime"), TN_CELL_TIME},
  };
  for (guint i = 0; i < N_OUTCOMES; i++) {
    const TnOutcome *outcome = &tn_outcomes[i];
    columns[OUTCOMES + 2 * i] =
        (TnColumn){outcome->bytes_key, outcome->title, TN_CELL_BYTES, TN_COLUMN_DETAIL};
    columns[OUTCOMES + 2 * i + 1] =
        (TnColumn){outcome->objects_key, N_("Objects"), TN_CELL_COUNT, TN_COLUMN_DETAIL};
  }
  return tn_table_new(recording, columns, N_COLUMNS);
}

static void add_row(TnTable *table, const char *name, const Lifetimes *type, TnWeight *total) {
  const TnWeight *outcomes = type->outcomes;
  TnCell cells[N_COLUMNS] = {[TYPE].text = name};
  TnWeight all = {0};
  TnWeight survived = {0};
  for (guint i = 0; i < N_OUTCOMES; i++) {
    tn_weight_add(&all, &outcomes[i]);
    if (i > FREED_0 && i != FREED_UNKNOWN)
      tn_weight_add(&survived, &outcomes[i]);
    cells[OUTCOMES + 2 * i].integer = (gint64)outcomes[i].amount;
    cells[OUTCOMES + 2 * i + 1].integer = (gint64)outcomes[i].count;
    if (outcomes[i].amount > 0)
      tn_table_set_column_flags(table, OUTCOMES + 2 * i, 0);
  }
  if (all.count == 0)
    return;
  guint64 n_freed = all.count - outcomes[UNCOLLECTED].count - outcomes[ALIVE].count;
  cells[OBJECTS].integer = (gint64)all.count;
  cells[BYTES].integer = (gint64)all.amount;
  cells[SURVIVED_OBJECTS].integer = (gint64)survived.count;
  cells[SURVIVED_BYTES].integer = (gint64)survived.amount;
  cells[SURVIVED_SHARE].real =
      (double)survived.amount / (double)(survived.amount + outcomes[FREED_0].amount);
  cells[MEAN_AGE].integer =
      n_freed > 0 ? (gint64)MIN(type->freed_age_sum_ns / n_freed, G_MAXINT64 / 2) : TN_UNKNOWN;
  tn_table_add_row(table, cells);
  tn_weight_add(total, &all);
}

TnTable *tn_lifetimes_new_table(const TnQuery *query, GError **error) {
  const TnNames *names = tn_recording_get_names(query->recording, error);
  if (names == NULL || !tn_recording_require(query->recording, TN_CONTENTS_SURVIVAL, error))
    return NULL;
  g_autofree Lifetimes *by_type = g_new0(Lifetimes, names->n_types);
  if (!tn_facts_scan_merged(query, TN_MEASURE_ALLOCATED,
                            &(TnMerging){get_outcome, .keeps_ages = TRUE}, count,
                            &(Counter){names, by_type}, error))
    return NULL;

  TnTable *table = new_empty_table(query->recording);
  TnWeight total = {0};
  for (TnTypeId type = 0; type < names->n_types; type++)
    add_row(table, names->types[type].name, &by_type[type], &total);
  tn_table_sort(table, BYTES, TRUE);
  tn_table_sort(table, SURVIVED_BYTES, TRUE);
  tn_table_set_measure(table, TN_MEASURE_ALLOCATED, &total);
  return table;
}
