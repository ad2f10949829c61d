#include "exports/clr-log/tick-facts.h"

#include <glib/gi18n.h>

#include "base/order.h"
#include "store/core-tables.h"
#include "util/input-limits.h"

/* Each stretch reads the blocks of long-lived objects again, so there are only so many. */
#define MIN_STRETCH_FACTS 262144
#define MAX_STRETCHES 64
#define MAX_LINES G_GUINT64_CONSTANT(10000000000)

typedef struct {
  TnTickFacts *self;
  const TnOutline *outline;
  const TnNames *names;
  gsize *n_placed; /* by tick of the stretch */
  guint64 n_lines;
} Load;

static gboolean fail_damaged(GError **error) {
  return tn_fail(error, TN_ERROR_DAMAGED,
                 _("the recording counts something that it does not name"));
}

static gboolean count_block(const TnBulkBlock *block, gpointer data, GError **error) {
  const Load *load = data;
  for (guint i = 0; i < block->n_rows; i++) {
    guint64 tick = block->columns[TN_FACTS_TICK][i],
            end_tick = block->columns[TN_FACTS_END_TICK][i];
    if (tick >= load->outline->n_ticks || end_tick >= load->outline->n_ticks)
      return fail_damaged(error);
    load->self->starts[tick + 1]++;
    if (end_tick != 0 && block->columns[TN_FACTS_GENERATION][i] != TN_GENERATION_UNKNOWN)
      load->self->endings[end_tick] = TRUE;
  }
  return TRUE;
}

gboolean tn_tick_facts_open(TnTickFacts *self, const TnQuery *query, TnFactKind kind,
                            GError **error) {
  Load load = {self, tn_recording_get_outline(query->recording)};
  guint32 n_ticks = load.outline->n_ticks;
  *self = (TnTickFacts){query, kind, g_new0(gsize, (gsize)n_ticks + 1), g_malloc0(n_ticks)};
  guint columns = 1 << TN_FACTS_TICK | 1 << TN_FACTS_END_TICK | 1 << TN_FACTS_GENERATION;
  for (guint part = TN_PART_SETTLED; part <= TN_PART_OPEN; part++)
    if (!tn_bulk_scan(query->recording, &tn_fact_tables[kind], part, columns, count_block, &load,
                      query->cancellable, error))
      return FALSE;
  for (gsize tick = 0; tick < n_ticks; tick++)
    self->starts[tick + 1] += self->starts[tick];
  return TRUE;
}

void tn_tick_facts_clear(TnTickFacts *self) {
  g_free(self->facts);
  g_free(self->starts);
  g_free(self->endings);
}

static gboolean place_block(const TnBulkBlock *block, gpointer data, GError **error) {
  Load *load = data;
  TnTickFacts *self = load->self;
  const guint64 *const *columns = block->columns;
  for (guint i = 0; i < block->n_rows; i++) {
    guint64 tick = columns[TN_FACTS_TICK][i];
    if (tick < self->first_tick || tick >= self->end_tick)
      continue;
    gsize place = self->starts[tick] + load->n_placed[tick - self->first_tick]++;
    if (place >= self->starts[tick + 1] || columns[TN_FACTS_SITE][i] >= load->names->n_sites ||
        columns[TN_FACTS_THREAD][i] >= load->outline->n_threads ||
        columns[TN_FACTS_END_TICK][i] >= load->outline->n_ticks ||
        columns[TN_FACTS_GENERATION][i] > TN_GENERATION_UNKNOWN)
      return fail_damaged(error);
    load->n_lines += MIN(columns[TN_FACTS_COUNT][i], MAX_LINES + 1);
    if (load->n_lines > MAX_LINES)
      return tn_fail(error, TN_ERROR_LIMIT, _("the log would have more than 10 billion lines"));
    self->facts[place - self->starts[self->first_tick]] = (TnTickFact){
        columns[TN_FACTS_SITE][i],       columns[TN_FACTS_THREAD][i], columns[TN_FACTS_END_TICK][i],
        columns[TN_FACTS_GENERATION][i], columns[TN_FACTS_COUNT][i],  columns[TN_FACTS_AMOUNT][i],
    };
  }
  return TRUE;
}

static int compare_sites(const void *first, const void *second) {
  const TnTickFact *a = first, *b = second;
  return a->site != b->site ? TN_COMPARE(a->site, b->site) : TN_COMPARE(a->thread, b->thread);
}

static gboolean choose_stretch(TnTickFacts *self, TnTick tick, guint32 n_ticks, GError **error) {
  gsize wanted = self->starts[tick] + MAX(MIN_STRETCH_FACTS, self->starts[n_ticks] / MAX_STRETCHES);
  self->first_tick = tick;
  self->end_tick = TN_BISECT(end, tick + 1, n_ticks, self->starts[end] < wanted);
  gsize n_facts = self->starts[self->end_tick] - self->starts[tick];
  if (n_facts < self->capacity)
    return TRUE;
  g_clear_pointer(&self->facts, g_free);
  self->capacity = n_facts + n_facts / 8 + 1;
  if (!tn_check_memory(self->capacity * sizeof(TnTickFact), error))
    return FALSE;
  self->facts = g_try_new(TnTickFact, self->capacity);
  return self->facts != NULL ||
         tn_fail(error, TN_ERROR_LIMIT, _("there is not enough memory to write this log"));
}

gboolean tn_tick_facts_seek(TnTickFacts *self, TnTick tick, GError **error) {
  if (tick >= self->first_tick && tick < self->end_tick)
    return TRUE;
  TnRecording *recording = self->query->recording;
  Load load = {self, tn_recording_get_outline(recording), tn_recording_get_names(recording, error)};
  if (load.names == NULL || !choose_stretch(self, tick, load.outline->n_ticks, error))
    return FALSE;
  g_autofree gsize *n_placed = load.n_placed = g_new0(gsize, self->end_tick - tick);
  for (guint part = TN_PART_SETTLED; part <= TN_PART_OPEN; part++)
    if (!tn_bulk_scan_range(recording, &tn_fact_tables[self->kind], part,
                            &(TnTickRange){tick, self->end_tick}, place_block, &load,
                            self->query->cancellable, error))
      return FALSE;
  for (; tick < self->end_tick; tick++) {
    gsize n_facts = self->starts[tick + 1] - self->starts[tick];
    if (n_placed[tick - self->first_tick] != n_facts)
      return fail_damaged(error);
    if (self->kind == TN_FACT_RELOCATION)
      qsort((TnTickFact *)tn_tick_facts_begin(self, tick), n_facts, sizeof *self->facts,
            compare_sites);
  }
  return TRUE;
}
