#include "exports/clr-log/log-handles.h"

#define HANDLE_BYTES 8

struct TnLogHandles {
  const TnTickFacts *created;
  const TnTickFacts *destroyed;
  const TnNames *names;
  GArray **ending; /* by tick, the values that end in it; NULL if none */
  guint32 n_ticks;
  guint64 last_value;
  gint64 n_replaced; /* of this tick: those yet to end by having their value used again */
};

TnLogHandles *tn_log_handles_new(const TnTickFacts *facts, const TnNames *names, guint32 n_ticks) {
  TnLogHandles *self = g_new(TnLogHandles, 1);
  *self = (TnLogHandles){&facts[TN_FACT_HANDLE], &facts[TN_FACT_HANDLE_FREE], names,
                         g_new0(GArray *, n_ticks), n_ticks};
  return self;
}

void tn_log_handles_free(TnLogHandles *self) {
  for (TnTick tick = 0; tick < self->n_ticks; tick++)
    g_clear_pointer(&self->ending[tick], g_array_unref);
  g_free(self->ending);
  g_free(self);
}

/* One that ends in this tick, if `reuse` and there is one, and otherwise one never used. */
static guint64 take_value(TnLogHandles *self, TnTick tick, gboolean reuse) {
  GArray *ending = self->ending[tick];
  if (!reuse || ending == NULL || ending->len == 0)
    return self->last_value += HANDLE_BYTES;
  guint64 value = g_array_index(ending, guint64, ending->len - 1);
  g_array_set_size(ending, ending->len - 1);
  self->n_replaced--;
  return value;
}

/* A handle ends in the tick before its `end_tick`. */
static gboolean outlasts(const TnTickFact *handle, TnTick tick) {
  return handle->end_tick == 0 || handle->end_tick - 1 > tick;
}

static void create(TnLogHandles *self, TnLogWriter *writer, TnTick tick, const TnTickFact *fact) {
  for (guint64 i = 0; i < fact->count && !tn_log_writer_has_failed(writer); i++) {
    guint64 value = take_value(self, tick, self->n_replaced > 0);
    tn_log_writer_line(writer, 'h', "dxxd",
                       (guint64[]){tn_log_writer_get_thread(writer, fact->thread), value, 0,
                                   self->names->sites[fact->site].stack});
    if (fact->end_tick == 0)
      continue;
    GArray **ending = &self->ending[MAX(fact->end_tick - 1, tick)];
    if (*ending == NULL)
      *ending = g_array_new(FALSE, FALSE, sizeof value);
    g_array_append_val(*ending, value);
  }
}

static void destroy(TnLogHandles *self, TnLogWriter *writer, TnTick tick, const TnTickFact *fact) {
  for (guint64 i = 0; i < fact->count && !tn_log_writer_has_failed(writer); i++)
    tn_log_writer_line(writer, 'j', "dxd",
                       (guint64[]){tn_log_writer_get_thread(writer, fact->thread),
                                   take_value(self, tick, TRUE),
                                   self->names->sites[fact->site].stack});
}

void tn_log_handles_write(TnLogHandles *self, TnLogWriter *writer, TnTick tick) {
  const TnTickFact *created = tn_tick_facts_begin(self->created, tick),
                   *created_end = tn_tick_facts_end(self->created, tick);
  const TnTickFact *destroyed = tn_tick_facts_begin(self->destroyed, tick),
                   *destroyed_end = tn_tick_facts_end(self->destroyed, tick);
  guint64 n_ending = self->ending[tick] != NULL ? self->ending[tick]->len : 0;
  for (const TnTickFact *fact = created; fact < created_end; fact++)
    n_ending += outlasts(fact, tick) ? 0 : fact->count;
  for (const TnTickFact *fact = destroyed; fact < destroyed_end; fact++)
    n_ending -= MIN(n_ending, fact->count);
  self->n_replaced = (gint64)n_ending;

  for (int lasting = FALSE; lasting <= TRUE; lasting++)
    for (const TnTickFact *fact = created; fact < created_end; fact++)
      if (outlasts(fact, tick) == lasting)
        create(self, writer, tick, fact);
  for (const TnTickFact *fact = destroyed; fact < destroyed_end; fact++)
    destroy(self, writer, tick, fact);
  g_clear_pointer(&self->ending[tick], g_array_unref);
}
