/* The generation in which the objects of each type were collected. */
#include "reports/vsperf/summaries.h"

#include "analysis/facts.h"

/* Pinned objects are collected with generation 2, and have no column of their own. */
#define N_GENERATIONS (TN_GENERATION_LARGE + 1)

typedef struct {
  TnWeight all, alive, collected[N_GENERATIONS];
} Fates;

typedef struct {
  const TnNames *names;
  Fates *by_type;
  TnWeight total;
} Tally;

static guint classify(const TnFact *fact, gpointer data) {
  return 2 * fact->generation + (fact->end_tick != 0);
}

static void add_facts(const TnFact *facts, gsize n_facts, gpointer data) {
  Tally *self = data;
  for (const TnFact *fact = facts; fact < facts + n_facts; fact++) {
    Fates *fates = &self->by_type[self->names->types[self->names->sites[fact->site].type].group];
    guint generation = fact->generation < N_GENERATIONS ? fact->generation : TN_GENERATION_2;
    tn_weight_add(fact->end_tick != 0 ? &fates->collected[generation] : &fates->alive,
                  &fact->weight);
    tn_weight_add(&fates->all, &fact->weight);
    tn_weight_add(&self->total, &fact->weight);
  }
}

enum { NAME, OBJECTS, OBJECTS_SHARE, ALIVE, BYTES, BYTES_SHARE, COLLECTED };

static const TnColumn columns[COLLECTED + 2 * N_GENERATIONS] = {
    {"Class Name", "", TN_CELL_TEXT},
    {"Instances", "", TN_CELL_COUNT},
    {"Total Instances %", "", TN_CELL_REAL},
    {"Instances Alive At End", "", TN_CELL_COUNT},
    {"Total Bytes Allocated", "", TN_CELL_BYTES},
    {"Total Bytes %", "", TN_CELL_REAL},
    {"Gen 0 Instances Collected", "", TN_CELL_COUNT},
    {"Gen 0 Bytes Collected", "", TN_CELL_BYTES},
    {"Gen 1 Instances Collected", "", TN_CELL_COUNT},
    {"Gen 1 Bytes Collected", "", TN_CELL_BYTES},
    {"Gen 2 Instances Collected", "", TN_CELL_COUNT},
    {"Gen 2 Bytes Collected", "", TN_CELL_BYTES},
    {"Large Object Heap Instances Collected", "", TN_CELL_COUNT},
    {"Large Object Heap Bytes Collected", "", TN_CELL_BYTES},
};

TnTable *tn_vsperf_new_lifetime_table(const TnQuery *query, GError **error) {
  const TnNames *names = tn_recording_get_names(query->recording, error);
  if (names == NULL || !tn_recording_require(query->recording, TN_CONTENTS_ALLOCATIONS, error) ||
      !tn_recording_require(query->recording, TN_CONTENTS_SURVIVAL, error))
    return NULL;
  g_autofree Fates *by_type = g_new0(Fates, names->n_types);
  Tally tally = {names, by_type};
  if (!tn_facts_scan_merged(query, TN_MEASURE_ALLOCATED, &(TnMerging){classify}, add_facts, &tally,
                            error))
    return NULL;
  TnTable *table = tn_table_new(query->recording, columns, G_N_ELEMENTS(columns));
  for (TnTypeId type = 0; type < names->n_types; type++) {
    const Fates *fates = &by_type[type];
    TnCell cells[G_N_ELEMENTS(columns)] = {
        [NAME].text = names->types[type].name,
        [OBJECTS].integer = fates->all.count,
        [OBJECTS_SHARE].real = tn_vsperf_get_percent(fates->all.count, tally.total.count),
        [ALIVE].integer = fates->alive.count,
        [BYTES].integer = fates->all.amount,
        [BYTES_SHARE].real = tn_vsperf_get_percent(fates->all.amount, tally.total.amount),
    };
    for (guint generation = 0; generation < N_GENERATIONS; generation++) {
      cells[COLLECTED + 2 * generation].integer = fates->collected[generation].count;
      cells[COLLECTED + 2 * generation + 1].integer = fates->collected[generation].amount;
    }
    if (fates->all.count > 0)
      tn_table_add_row(table, cells);
  }
  tn_table_sort(table, BYTES, TRUE);
  return table;
}
