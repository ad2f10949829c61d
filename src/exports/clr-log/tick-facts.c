#include "exports/clr-log/tick-facts.h"

#include <glib/gi18n.h>

#include "store/core-tables.h"
#include "store/input-limits.h"

typedef struct {
  TnTickFacts *self;
  const TnOutline *outline;
  const TnNames *names;
} Load;

static gboolean fail_damaged(GError **error) {
  return tn_fail(error, TN_ERROR_DAMAGED,
                 _("the recording counts something that it does not name"));
}

static gboolean count_block(const TnBulkBlock *block, gpointer data, GError **error) {
  const Load *load = data;
  for (guint i = 0; i < block->n_rows; i++) {
    guint64 tick = block->columns[TN_FACTS_TICK][i];
    if (tick >= load->outline->n_ticks)
      return fail_damaged(error);
    load->self->starts[tick]++;
  }
  return TRUE;
}

/* `starts` holds each tick's end, and counts down to its start. */
static gboolean place_block(const TnBulkBlock *block, gpointer data, GError **error) {
  const Load *load = data;
  const guint64 *const *columns = block->columns;
  for (guint i = 0; i < block->n_rows; i++) {
    guint64 tick = columns[TN_FACTS_TICK][i];
    if (tick >= load->outline->n_ticks || load->self->starts[tick] == 0 ||
        columns[TN_FACTS_SITE][i] >= load->names->n_sites ||
        columns[TN_FACTS_THREAD][i] >= load->outline->n_threads ||
        columns[TN_FACTS_END_TICK][i] >= load->outline->n_ticks ||
        columns[TN_FACTS_GENERATION][i] > TN_GENERATION_UNKNOWN)
      return fail_damaged(error);
    load->self->facts[--load->self->starts[tick]] = (TnTickFact){
        columns[TN_FACTS_SITE][i],       columns[TN_FACTS_THREAD][i], columns[TN_FACTS_END_TICK][i],
        columns[TN_FACTS_GENERATION][i], columns[TN_FACTS_COUNT][i],  columns[TN_FACTS_AMOUNT][i],
    };
  }
  return TRUE;
}

static gboolean scan(const TnQuery *query, TnFactKind kind, guint columns, TnBulkVisit visit,
                     Load *load, GError **error) {
  for (guint part = TN_PART_SETTLED; part <= TN_PART_OPEN; part++)
    if (!tn_bulk_scan(query->recording, &tn_fact_tables[kind], part, columns, visit, load,
                      query->cancellable, error))
      return FALSE;
  return TRUE;
}

static int compare_facts(const void *first, const void *second) {
  const TnTickFact *a = first, *b = second;
  if (a->site != b->site)
    return a->site < b->site ? -1 : 1;
  return (a->thread > b->thread) - (a->thread < b->thread);
}

gboolean tn_tick_facts_load(TnTickFacts *self, const TnQuery *query, TnFactKind kind,
                            GError **error) {
  Load load = {self, tn_recording_get_outline(query->recording),
               tn_recording_get_names(query->recording, error)};
  guint32 n_ticks = load.outline->n_ticks;
  *self = (TnTickFacts){.starts = g_new0(gsize, (gsize)n_ticks + 1)};
  if (load.names == NULL || !scan(query, kind, 1 << TN_FACTS_TICK, count_block, &load, error))
    return FALSE;
  for (gsize tick = 0; tick <= n_ticks; tick++)
    self->starts[tick] = self->n_facts += self->starts[tick];
  if (!tn_check_memory(self->n_facts * sizeof(TnTickFact), error))
    return FALSE;
  self->facts = g_try_new0(TnTickFact, self->n_facts + 1);
  if (self->facts == NULL)
    return tn_fail(error, TN_ERROR_LIMIT, _("there is not enough memory to write this log"));
  if (!scan(query, kind, TN_BULK_ALL_COLUMNS, place_block, &load, error))
    return FALSE;
  for (TnTick tick = 0; tick < n_ticks; tick++)
    qsort(self->facts + self->starts[tick], self->starts[tick + 1] - self->starts[tick],
          sizeof *self->facts, compare_facts);
  return TRUE;
}

void tn_tick_facts_clear(TnTickFacts *self) {
  g_free(self->facts);
  g_free(self->starts);
}

const TnTickFact *tn_tick_facts_find(const TnTickFacts *self, TnTick tick, TnSiteId site,
                                     TnThreadId thread) {
  const TnTickFact *low = tn_tick_facts_begin(self, tick), *high = tn_tick_facts_end(self, tick);
  while (low < high) {
    const TnTickFact *middle = low + (high - low) / 2;
    if (compare_facts(middle, &(TnTickFact){site, thread}) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}
