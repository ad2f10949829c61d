#include "exports/clr-log/log-handles.h"

#define HANDLE_BYTES 8

struct TnLogHandles {
  const TnTickFacts *created;
  const TnTickFacts *destroyed;
  const TnNames *names;
  GArray **ending; /* by tick, the values that end in it; NULL if none */
  guint32 n_ticks;
  guint64 last_value;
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

/* One that ends in this tick, if more than `n_spared` do, and otherwise one never used. */
static guint64 take_value(TnLogHandles *self, TnTick tick, guint64 n_spared) {
  GArray *ending = self->ending[tick];
  if (ending == NULL || ending->len <= n_spared)
    return self->last_value += HANDLE_BYTES;
  guint64 value = g_array_index(ending, guint64, ending->len - 1);
  g_array_set_size(ending, ending->len - 1);
  return value;
}

/* A handle ends in the tick before its `end_tick`; if it was not destroyed, its value was reused.
 */
static void create(TnLogHandles *self, TnLogWriter *writer, TnTick tick, const TnTickFact *fact,
                   guint64 n_destroyed) {
  for (guint64 i = 0; i < fact->count && !tn_log_writer_has_failed(writer); i++) {
    guint64 value = take_value(self, tick, n_destroyed);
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

void tn_log_handles_write(TnLogHandles *self, TnLogWriter *writer, TnTick tick) {
  const TnTickFact *first_destroyed = tn_tick_facts_begin(self->destroyed, tick);
  const TnTickFact *end_destroyed = tn_tick_facts_end(self->destroyed, tick);
  guint64 n_destroyed = 0;
  for (const TnTickFact *fact = first_destroyed; fact < end_destroyed; fact++)
    n_destroyed += fact->count;
  for (int lasting = FALSE; lasting <= TRUE; lasting++)
    for (const TnTickFact *fact = tn_tick_facts_begin(self->created, tick);
         fact < tn_tick_facts_end(self->created, tick); fact++)
      if ((fact->end_tick == 0 || fact->end_tick - 1 > tick) == lasting)
        create(self, writer, tick, fact, n_destroyed);
  for (const TnTickFact *fact = first_destroyed; fact < end_destroyed; fact++)
    for (guint64 i = 0; i < fact->count && !tn_log_writer_has_failed(writer); i++)
      tn_log_writer_line(writer, 'j', "dxd",
                         (guint64[]){tn_log_writer_get_thread(writer, fact->thread),
                                     take_value(self, tick, 0),
                                     self->names->sites[fact->site].stack});
  g_clear_pointer(&self->ending[tick], g_array_unref);
}
