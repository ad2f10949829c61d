/* The timeline in the Trace Event Format, which Perfetto and Chromium's tools open. */
#include <glib/gi18n.h>

#include "analysis/table-output.h"
#include "analysis/units.h"
#include "exports/export.h"
#include "store/event-tables.h"

#define MAX_COUNTER_POINTS 20000

/* Lanes of our own take numbers that no thread has. */
enum { LANE_COLLECTIONS = G_MAXINT32 - 3, LANE_BACKGROUND, LANE_PAUSES, LANE_SNAPSHOTS };

typedef struct {
  const TnQuery *query;
  const TnOutline *outline;
  const TnNames *names;
  GString *text;
  GOutputStream *out;
} Writer;

static void append_microseconds(GString *text, const char *key, gint64 time_ns) {
  time_ns = MAX(time_ns, 0);
  g_string_append_printf(text, ", \"%s\": %" G_GINT64_FORMAT ".%03d", key, time_ns / 1000,
                         (int)(time_ns % 1000));
}

/* Leaves the event's arguments open; the next event closes them. */
static void begin_event(Writer *self, char phase, const char *category, const char *name,
                        gint64 lane, gint64 time_ns, gint64 duration_ns) {
  g_string_append_printf(self->text,
                         "}},\n{\"ph\": \"%c\", \"cat\": \"%s\", \"pid\": %" G_GINT64_FORMAT
                         ", \"tid\": %" G_GINT64_FORMAT ", \"name\": ",
                         phase, category, MAX(self->outline->process.pid, 1), MAX(lane, 0));
  tn_json_append_text(self->text, name);
  append_microseconds(self->text, "ts", time_ns);
  if (phase == 'X')
    append_microseconds(self->text, "dur", duration_ns);
  g_string_append(self->text,
                  phase == 'i' && lane == 0 ? ", \"s\": \"p\", \"args\": {" : ", \"args\": {");
}

static void append_key(Writer *self, const char *key) {
  gboolean is_first = self->text->str[self->text->len - 1] == '{';
  g_string_append_printf(self->text, "%s\"%s\": ", is_first ? "" : ", ", key);
}

static void add_number(Writer *self, const char *key, gint64 value) {
  if (value == TN_UNKNOWN)
    return;
  append_key(self, key);
  g_string_append_printf(self->text, "%" G_GINT64_FORMAT, value);
}

static void add_text(Writer *self, const char *key, const char *value) {
  if (value == NULL)
    return;
  append_key(self, key);
  tn_json_append_text(self->text, value);
}

static void name_lane(Writer *self, const char *kind, gint64 lane, const char *name) {
  begin_event(self, 'M', "__metadata", kind, lane, 0, 0);
  add_text(self, "name", name);
}

static gboolean is_selected(const Writer *self, gint64 time_ns) {
  return tn_selection_has_time(self->query->selection, time_ns);
}

static void add_collection(Writer *self, const TnCollection *collection, gboolean with_heap) {
  gint64 duration_ns = collection->background && collection->end_ns != TN_UNKNOWN
                           ? collection->end_ns - collection->start_ns
                           : collection->pause_ns;
  begin_event(self, duration_ns != TN_UNKNOWN ? 'X' : 'i', "gc",
              tn_generation_get_title(collection->generation),
              collection->background ? LANE_BACKGROUND : LANE_COLLECTIONS, collection->start_ns,
              duration_ns);
  add_number(self, "number", collection->number);
  add_text(self, "reason", collection->reason);
  add_number(self, "pause_ns", collection->pause_ns);
  add_number(self, "before_bytes", collection->before_bytes);
  add_number(self, "after_bytes", collection->after_bytes);
  add_number(self, "promoted_bytes", collection->promoted_bytes);
  if (with_heap && collection->after_bytes != TN_UNKNOWN) {
    begin_event(self, 'C', "gc", _("Heap"), 0, MAX(collection->start_ns, collection->end_ns), 0);
    add_number(self, "bytes", collection->after_bytes);
  }
}

static void add_counters(Writer *self, gboolean exact) {
  const TnOutline *outline = self->outline;
  guint step = outline->n_ticks / MAX_COUNTER_POINTS + 1;
  for (guint i = (outline->n_ticks - 1) % step; i < outline->n_ticks; i += step) {
    const TnTickInfo *tick = &outline->ticks[i];
    if (!is_selected(self, tick->time_ns))
      continue;
    begin_event(self, 'C', "gc", exact ? _("Allocated") : _("Allocated (estimate)"), 0,
                tick->time_ns, 0);
    add_number(self, "bytes", (gint64)tick->allocated_bytes);
    if (exact) {
      begin_event(self, 'C', "gc", _("Heap"), 0, tick->time_ns, 0);
      add_number(self, "bytes", (gint64)tick->heap_bytes);
    }
  }
}

static void add_outline(Writer *self) {
  const TnOutline *outline = self->outline;
  gboolean exact = (outline->contents & TN_CONTENTS_ALLOCATIONS) != 0;
  for (guint i = 1; i < outline->n_threads; i++)
    if (outline->threads[i].name != NULL)
      name_lane(self, "thread_name", outline->threads[i].os_id, outline->threads[i].name);
  for (guint i = 0; i < outline->n_collections; i++)
    if (is_selected(self, outline->collections[i].start_ns))
      add_collection(self, &outline->collections[i], !exact);
  for (guint i = 0; i < outline->n_marks; i++)
    if (is_selected(self, outline->marks[i].time_ns))
      begin_event(self, 'i', "mark", outline->marks[i].text, 0, outline->marks[i].time_ns, 0);
  for (const TnSnapshotInfo *snapshot = outline->snapshots;
       snapshot < outline->snapshots + outline->n_snapshots; snapshot++) {
    if (!is_selected(self, snapshot->time_ns))
      continue;
    begin_event(self, 'i', "snapshot", _("Snapshot"), LANE_SNAPSHOTS, snapshot->time_ns, 0);
    add_number(self, "objects", (gint64)snapshot->objects);
    add_number(self, "bytes", (gint64)snapshot->bytes);
  }
  if (exact || (outline->contents & TN_CONTENTS_SAMPLED_ALLOCATIONS))
    add_counters(self, exact);
}

static void add_span(Writer *self, guint64 kind, gint64 lane, guint64 subject, gint64 start_ns,
                     gint64 duration_ns) {
  const TnNames *names = self->names;
  if (kind == TN_SPAN_GC_PAUSE)
    begin_event(self, 'X', "pause", _("Pause"), LANE_PAUSES, start_ns, duration_ns);
  else if (kind == TN_SPAN_CONTENTION)
    begin_event(self, 'X', "contention", _("Waiting for a lock"), lane, start_ns, duration_ns);
  else if (kind == TN_SPAN_EXCEPTION && subject < names->n_types)
    begin_event(self, 'i', "exception", names->types[subject].name, lane, start_ns, 0);
  else if (kind == TN_SPAN_COMPILATION && subject < names->n_functions)
    begin_event(self, 'X', "compilation", names->functions[subject].name, lane, start_ns,
                duration_ns);
}

static gboolean add_spans(const TnBulkBlock *block, gpointer data, GError **error) {
  Writer *self = data;
  const guint64 *const *columns = block->columns;
  for (guint row = 0; row < block->n_rows; row++) {
    guint64 thread = columns[TN_SPANS_THREAD][row],
            duration_ns = columns[TN_SPANS_DURATION_NS][row];
    gint64 start_ns = (gint64)(columns[TN_SPANS_END_NS][row] - duration_ns);
    if (thread < self->outline->n_threads && is_selected(self, start_ns))
      add_span(self, columns[TN_SPANS_KIND][row], self->outline->threads[thread].os_id,
               columns[TN_SPANS_SUBJECT][row], start_ns, (gint64)duration_ns);
  }
  return tn_export_drain(self->query, self->text, self->out, error);
}

static gboolean write_chrome(const TnQuery *query, GOutputStream *out, GError **error) {
  g_autoptr(GString) text = g_string_new("{\"displayTimeUnit\": \"ms\", \"traceEvents\": [\n"
                                         "{\"ph\": \"M\", \"name\": \"process_sort_index\", "
                                         "\"pid\": 0, \"args\": {\"sort_index\": 0");
  Writer self = {query, tn_recording_get_outline(query->recording),
                 tn_recording_get_names(query->recording, error), text, out};
  if (self.names == NULL)
    return FALSE;
  g_autofree char *title = tn_export_dup_title(query->recording, NULL, FALSE);
  name_lane(&self, "process_name", 0, title);
  name_lane(&self, "thread_name", LANE_COLLECTIONS, _("Collections"));
  name_lane(&self, "thread_name", LANE_BACKGROUND, _("Background collections"));
  name_lane(&self, "thread_name", LANE_PAUSES, _("Pauses"));
  name_lane(&self, "thread_name", LANE_SNAPSHOTS, _("Snapshots"));
  add_outline(&self);
  return tn_bulk_scan(query->recording, &tn_table_thread_spans, 0, TN_BULK_ALL_COLUMNS, add_spans,
                      &self, query->cancellable, error) &&
         tn_export_drain(query, g_string_append(text, "}}]}\n"), out, error);
}

const TnExport tn_export_chrome = {"chrome", N_("Timeline for Perfetto and Chromium"),
                                   ".trace.json", 0, write_chrome};
