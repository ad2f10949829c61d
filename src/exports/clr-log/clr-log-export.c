/* Replays a recording, tick by tick, as a log of CLR Profiler. */

#include <glib/gi18n.h>

#include "exports/clr-log/log-collections.h"
#include "exports/clr-log/log-handles.h"
#include "exports/clr-log/log-snapshot.h"
#include "exports/export.h"

typedef struct {
  const TnQuery *query;
  const TnOutline *outline;
  const TnNames *names;
  TnTickFacts facts[TN_N_FACT_KINDS];
  TnLogSlot *slots;
  TnLogLayout *layout;
  TnLogHandles *handles;
  TnLogWriter *writer;
  guint32 n_marks, n_collections, n_snapshots; /* written so far */
} Replay;

static void clear_replay(Replay *self) {
  g_clear_pointer(&self->writer, tn_log_writer_free);
  g_clear_pointer(&self->handles, tn_log_handles_free);
  g_clear_pointer(&self->layout, tn_log_layout_free);
  g_free(self->slots);
  for (TnFactKind kind = 0; kind < TN_N_FACT_KINDS; kind++)
    tn_tick_facts_clear(&self->facts[kind]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Replay, clear_replay)

static void write_collections(Replay *self, TnTick tick) {
  const TnTickFact *moves = tn_tick_facts_begin(&self->facts[TN_FACT_RELOCATION], tick);
  const TnTickFact *end = tn_tick_facts_end(&self->facts[TN_FACT_RELOCATION], tick);
  for (; self->n_collections < self->outline->n_collections &&
         self->slots[self->n_collections].tick <= tick;
       moves = end)
    tn_log_write_collection(self->writer, self->layout, self->slots[self->n_collections++].figures,
                            moves, end);
  if (moves < end)
    tn_log_write_moves(self->writer, self->layout, moves, end);
}

static void write_cohort(Replay *self, TnTick tick, const TnTickFact *cohort) {
  guint64 stride, stack = tn_log_writer_get_allocation_stack(self->writer, cohort->site);
  guint64 fields[] = {tn_log_writer_get_thread(self->writer, cohort->thread),
                      tn_log_layout_allocate(self->layout, tick, cohort, &stride), stack};
  for (guint64 i = 0; i < cohort->count && !tn_log_writer_has_failed(self->writer); i++) {
    tn_log_writer_line(self->writer, '!', "dxd", fields);
    fields[1] += stride;
  }
}

static void write_allocations(Replay *self, TnTick tick) {
  const TnTickFacts *cohorts = &self->facts[TN_FACT_ALLOCATION];
  for (int overwritten = TRUE; overwritten >= FALSE; overwritten--)
    for (const TnTickFact *cohort = tn_tick_facts_begin(cohorts, tick);
         cohort < tn_tick_facts_end(cohorts, tick); cohort++)
      if (tn_log_layout_is_overwritten(self->layout, tick, cohort) == overwritten)
        write_cohort(self, tick, cohort);
}

/* The kinds that the format has one line for each of. */
static void write_occurrence(Replay *self, TnFactKind kind, const TnTickFact *fact) {
  const TnSite *site = &self->names->sites[fact->site];
  guint64 thread = tn_log_writer_get_thread(self->writer, fact->thread);
  if (kind == TN_FACT_CALL) {
    tn_log_writer_line(self->writer, 'c', "dd", (guint64[]){thread, site->stack});
  } else if (kind == TN_FACT_COMPILATION) {
    tn_log_writer_compilation(self->writer, site);
  } else {
    tn_log_writer_line(self->writer, 'y', "dx", (guint64[]){thread, site->type});
    tn_log_writer_add_text(self->writer, self->names->types[site->type].name);
  }
}

static void write_fact(Replay *self, TnFactKind kind, const TnTickFact *fact) {
  if (kind == TN_FACT_FINALIZATION || kind == TN_FACT_CRITICAL_FINALIZATION) {
    tn_log_write_finalizations(self->writer, self->layout, kind, fact);
  } else if (kind == TN_FACT_SAMPLED_ALLOCATION || kind == TN_FACT_CPU_SAMPLE ||
             kind == TN_FACT_BLOCKED) {
    tn_log_writer_fact(self->writer, kind, fact, fact->count);
  } else {
    for (guint64 i = 0; i < fact->count && !tn_log_writer_has_failed(self->writer); i++)
      write_occurrence(self, kind, fact);
    if (kind == TN_FACT_ASSEMBLY_LOAD || (kind == TN_FACT_CALL && fact->amount > 0))
      tn_log_writer_fact(self->writer, kind, fact, 0);
  }
}

static gboolean has_mark(const Replay *self, TnTick tick) {
  return self->n_marks < self->outline->n_marks && self->outline->marks[self->n_marks].tick <= tick;
}

static gboolean has_snapshot(const Replay *self, TnTick tick) {
  return self->n_snapshots < self->outline->n_snapshots &&
         self->outline->snapshots[self->n_snapshots].tick <= tick;
}

/* The clock must not reach a collection's end before its start is written. */
static gboolean has_events(const Replay *self, TnTick tick) {
  for (TnFactKind kind = 0; kind < TN_N_FACT_KINDS; kind++)
    if (tn_tick_facts_has_any(&self->facts[kind], tick))
      return TRUE;
  return has_mark(self, tick) || has_snapshot(self, tick);
}

static gboolean write_tick(Replay *self, TnTick tick, GError **error) {
  static const TnFactKind kinds[] = {
      TN_FACT_ASSEMBLY_LOAD, TN_FACT_COMPILATION,
      TN_FACT_CALL,          TN_FACT_BLOCKED,
      TN_FACT_CPU_SAMPLE,    TN_FACT_SAMPLED_ALLOCATION,
      TN_FACT_FINALIZATION,  TN_FACT_CRITICAL_FINALIZATION,
  };
  const TnOutline *outline = self->outline;
  for (TnFactKind kind = 0; kind < TN_N_FACT_KINDS; kind++)
    if (kind != TN_FACT_RESIDENT && !tn_tick_facts_seek(&self->facts[kind], tick, error))
      return FALSE;
  write_collections(self, tick);
  if (tick + 1 == outline->n_ticks || has_events(self, tick))
    tn_log_writer_set_time(self->writer, outline->ticks[tick].time_ns);
  while (has_mark(self, tick)) {
    tn_log_writer_line(self->writer, 'z', "", NULL);
    tn_log_writer_add_text(self->writer, outline->marks[self->n_marks++].text);
  }
  while (has_snapshot(self, tick))
    if (!tn_log_write_snapshot(self->writer, self->layout, self->query,
                               &outline->snapshots[self->n_snapshots++], error))
      return FALSE;
  write_allocations(self, tick);
  for (const TnFactKind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++)
    for (const TnTickFact *fact = tn_tick_facts_begin(&self->facts[*kind], tick);
         fact < tn_tick_facts_end(&self->facts[*kind], tick); fact++)
      write_fact(self, *kind, fact);
  tn_log_handles_write(self->handles, self->writer, tick);
  return TRUE;
}

static gboolean is_filtered(const TnSelection *selection) {
  g_autoptr(TnSelection) filters = tn_selection_copy(selection);
  tn_selection_unset(filters, TN_FACET_MEASURE);
  tn_selection_unset(filters, TN_FACET_SNAPSHOT);
  for (TnFacet facet = TN_FACET_NONE + 1; facet < TN_N_FACETS; facet++)
    if (tn_selection_has(filters, facet))
      return TRUE;
  return FALSE;
}

static gboolean write_log(const TnQuery *query, GOutputStream *out, GError **error) {
  if (is_filtered(query->selection))
    return tn_fail(error, TN_ERROR_USAGE,
                   _("a CLR Profiler log holds a whole recording; remove the filters"));
  g_auto(Replay) self = {query, tn_recording_get_outline(query->recording),
                         tn_recording_get_names(query->recording, error)};
  if (self.names == NULL)
    return FALSE;
  for (TnFactKind kind = 0; kind < TN_N_FACT_KINDS; kind++)
    if (kind != TN_FACT_RESIDENT && !tn_tick_facts_open(&self.facts[kind], query, kind, error))
      return FALSE;
  self.slots = tn_log_schedule_collections(query->recording, self.facts);
  self.layout = tn_log_layout_new(self.outline, self.names, self.facts, self.slots, error);
  if (self.layout == NULL)
    return FALSE;
  self.handles = tn_log_handles_new(self.facts, self.names, self.outline->n_ticks);
  self.writer = tn_log_writer_new(query, self.names, out);
  for (TnTick tick = 0; tick < self.outline->n_ticks && !tn_log_writer_has_failed(self.writer);
       tick++)
    if (!write_tick(&self, tick, error))
      return FALSE;
  return tn_log_writer_finish(self.writer, error);
}

const TnExport tn_export_clr_log = {"clr-log", N_("CLR Profiler log"), ".log", 0, write_log};
