#include "charts/population/time-events.h"

#include <glib/gi18n.h>

#include "analysis/units.h"
#include "base/order.h"
#include "charts/base/detail.h"

static int compare_events(gconstpointer first, gconstpointer second) {
  const TnTimeEvent *a = first;
  const TnTimeEvent *b = second;
  return TN_COMPARE(a->time_ns, b->time_ns);
}

static void add_event(GArray *events, gint64 time_ns, TnTimeEventKind kind, guint index) {
  if (time_ns >= 0)
    g_array_append_val(events, ((TnTimeEvent){time_ns, kind, index}));
}

GArray *tn_time_events_list(const TnOutline *outline) {
  GArray *events = g_array_new(FALSE, FALSE, sizeof(TnTimeEvent));
  for (guint i = 0; i < outline->n_collections; i++)
    add_event(events, outline->collections[i].start_ns, TN_TIME_EVENT_COLLECTION, i);
  for (guint i = 0; i < outline->n_marks; i++)
    add_event(events, outline->marks[i].time_ns, TN_TIME_EVENT_MARK, i);
  for (guint i = 0; i < outline->n_snapshots; i++)
    add_event(events, outline->snapshots[i].time_ns, TN_TIME_EVENT_SNAPSHOT, i);
  g_array_sort(events, compare_events);
  return events;
}

guint tn_time_events_find(const GArray *events, double time_ns) {
  return TN_BISECT(i, 0, events->len,
                   (double)g_array_index(events, TnTimeEvent, i).time_ns < time_ns);
}

TnSelection *tn_time_range_new_link(const TnOutline *outline, gint64 start_ns, gint64 end_ns) {
  TnSelection *link = tn_selection_new();
  tn_selection_set(link, TN_FACET_START_NS, start_ns);
  tn_selection_set(link, TN_FACET_END_NS, end_ns);
  if (outline->contents & TN_CONTENTS_ANY_ALLOCATIONS)
    tn_selection_set(link, TN_FACET_MEASURE, TN_MEASURE_ALLOCATED);
  return link;
}

static void add_change(GString *detail, const char *title, gint64 before, gint64 after) {
  if (before <= 0 && after <= 0)
    return;
  g_autofree char *from = tn_format_bytes(before);
  g_autofree char *to = tn_format_bytes(after);
  tn_detail_add(detail, title,
                before == TN_UNKNOWN ? g_strdup_printf(_("%s afterwards"), to)
                                     : g_strdup_printf("%s → %s", from, to));
}

static void describe_collection(const TnOutline *outline, guint index, GString *detail,
                                TnPick *out_pick) {
  const TnCollection *collection = &outline->collections[index];
  out_pick->title =
      g_strdup_printf(collection->background ? _("Collection %u: generation %d, in the background")
                                             : _("Collection %u: generation %d"),
                      collection->number, collection->generation);
  tn_detail_add(detail, _("Pause"), tn_format_time(collection->pause_ns));
  if (collection->for_snapshot || collection->reason != NULL)
    tn_detail_add(detail, _("Reason"),
                  g_strdup(collection->for_snapshot ? _("a snapshot") : _(collection->reason)));
  add_change(detail, _("Heap"), collection->before_bytes, collection->after_bytes);
  for (TnGeneration i = 0; i < TN_N_COLLECTED_GENERATIONS; i++)
    add_change(detail, tn_generation_get_title(i), collection->generation_before_bytes[i],
               collection->generation_after_bytes[i]);
  if (collection->promoted_bytes != TN_UNKNOWN)
    tn_detail_add(detail, _("Promoted"), tn_format_bytes(collection->promoted_bytes));
  gint64 start_ns = index > 0 ? MAX(outline->collections[index - 1].start_ns, -1) + 1 : 0;
  out_pick->link = tn_time_range_new_link(outline, MIN(start_ns, collection->start_ns),
                                          collection->start_ns + 1);
}

static void describe_mark(const TnOutline *outline, guint index, GString *detail,
                          TnPick *out_pick) {
  const TnMark *mark = &outline->marks[index];
  gboolean is_last = index + 1 == outline->n_marks;
  gint64 end_ns = is_last ? MAX(outline->duration_ns, mark->time_ns) + 1 : mark[1].time_ns;
  out_pick->title = g_strdup_printf(_("Mark “%s”"), mark->text);
  tn_detail_add(detail, is_last ? _("Until the end") : _("Until the next mark"),
                tn_format_time(end_ns - mark->time_ns));
  out_pick->link = tn_time_range_new_link(outline, mark->time_ns, end_ns);
}

static void describe_snapshot(const TnSnapshotInfo *snapshot, GString *detail, TnPick *out_pick) {
  out_pick->title = g_strdup_printf(
      snapshot->complete ? _("Snapshot %u") : _("Snapshot %u (incomplete)"), snapshot->number);
  tn_detail_add(detail, _("Bytes"), tn_format_bytes((gint64)snapshot->bytes));
  tn_detail_add(detail, _("Objects"), tn_format_count((gint64)snapshot->objects));
  if (snapshot->pause_ns != TN_UNKNOWN)
    tn_detail_add(detail, _("Pause"), tn_format_time(snapshot->pause_ns));
  out_pick->link = tn_selection_new();
  tn_selection_set(out_pick->link, TN_FACET_MEASURE, TN_MEASURE_SNAPSHOT);
  tn_selection_set(out_pick->link, TN_FACET_SNAPSHOT, snapshot->number);
}

void tn_time_event_describe(const TnTimeEvent *self, const TnOutline *outline, TnPick *out_pick) {
  GString *detail = g_string_new(NULL);
  tn_detail_add(detail, _("Time"), tn_format_time(self->time_ns));
  if (self->kind == TN_TIME_EVENT_COLLECTION)
    describe_collection(outline, self->index, detail, out_pick);
  else if (self->kind == TN_TIME_EVENT_MARK)
    describe_mark(outline, self->index, detail, out_pick);
  else
    describe_snapshot(&outline->snapshots[self->index], detail, out_pick);
  out_pick->detail = g_string_free(detail, FALSE);
}
