#include "analysis/population/tick-changes.h"

#include "analysis/last-scan.h"

static void count_changes(const TnFact *facts, gsize n_facts, gpointer data) {
  TnTickChange *changes = data;
  for (const TnFact *fact = facts; fact < facts + n_facts; fact++) {
    tn_weight_add(&changes[fact->tick].allocated, &fact->weight);
    changes[fact->end_tick].freed_bytes += fact->weight.amount;
  }
}

static gboolean scan(const TnQuery *query, gpointer changes, GError **error) {
  return tn_facts_scan_merged(query, TN_MEASURE_ALLOCATED, &(TnMerging){0}, count_changes, changes,
                              error);
}

TnTickChange *tn_tick_changes_open(const TnQuery *query, GError **error) {
  gsize n_ticks = tn_recording_get_outline(query->recording)->n_ticks;
  return tn_last_scan_open(query, "tick changes", n_ticks * sizeof(TnTickChange), scan, error);
}
