#include "charts/population/time-track.h"

#include <glib/gi18n.h>
#include <math.h>

#include "charts/base/axis.h"
#include "charts/population/time-events.h"

#define MIN_SHOWN_NS 10000
#define REACH 4 /* pixels within which the pointer finds, or a drag snaps to, an event */
#define INSTANT_STEPS 50

static const TnTimeEvent *get_event(const TnTimeTrack *self, gint64 item) {
  return &g_array_index(self->events, TnTimeEvent, item);
}

static const TnCollection *get_collection(const TnTimeTrack *self, gint64 item) {
  return &self->outline->collections[get_event(self, item)->index];
}

static gboolean is_event(const TnTimeTrack *self, gint64 item) {
  return item >= 0 && item < self->events->len;
}

static double get_event_x(const TnTimeTrack *self, gint64 item) {
  return floor(tn_chart_to_x(&self->chart, (double)get_event(self, item)->time_ns));
}

static gint64 find_event(const TnTimeTrack *self, double x) {
  return tn_time_events_find(self->events, tn_chart_from_x(&self->chart, x));
}

void tn_time_track_init(TnTimeTrack *self, const TnQuery *query, TnTable *table, gint64 end_ns) {
  self->table = tn_table_ref(table);
  self->outline = tn_recording_get_outline(query->recording);
  self->events = tn_time_events_list(self->outline);
  self->columns = g_array_new(FALSE, FALSE, sizeof(gint64));
  self->has_flags = self->outline->n_marks + self->outline->n_snapshots > 0;
  self->selected_start_ns = tn_selection_get(query->selection, TN_FACET_START_NS, 0);
  self->selected_end_ns = tn_selection_get(query->selection, TN_FACET_END_NS, G_MAXINT64);
  self->selects_instant =
      self->selected_start_ns == 0 &&
      tn_selection_get(query->selection, TN_FACET_MEASURE, -1) == TN_MEASURE_LIVE;
  for (guint i = 0; i < self->outline->n_collections; i++)
    self->longest_pause_ns = MAX(self->longest_pause_ns, self->outline->collections[i].pause_ns);
  self->chart.x = tn_span_new(0, (double)end_ns, MIN_SHOWN_NS);
  self->chart.n_items = self->events->len;
  self->stepped_to = TN_NO_ITEM;
}

void tn_time_track_clear(TnTimeTrack *self) {
  g_array_unref(self->events);
  g_array_unref(self->columns);
  tn_table_unref(self->table);
}

static gboolean shows_pauses(const TnTimeTrack *self) {
  return self->longest_pause_ns > 0 && self->lane.height >= 2 * self->chart.line_height;
}

/* What sets the height of a collection's bar. */
static double get_stature(const TnTimeTrack *self, gint64 item) {
  const TnCollection *collection = get_collection(self, item);
  return shows_pauses(self) ? (double)MAX(collection->pause_ns, 0)
                            : CLAMP(collection->generation, 0, 2) + 1;
}

/* A column has a place for each generation, so that a rare one is not hidden by the others. */
static gint64 *get_column(const TnTimeTrack *self, gint64 column, int generation) {
  return &g_array_index(self->columns, gint64, column * 3 + generation);
}

static gint64 get_n_columns(const TnTimeTrack *self) {
  return self->columns->len / 3;
}

void tn_time_track_layout(TnTimeTrack *self, double left, double lane_height) {
  TnChart *chart = &self->chart;
  double flags_height = self->has_flags ? chart->line_height + 8 : 4;
  TnRect plot =
      tn_rect_inset(chart->area, flags_height, 4, tn_axis_get_x_height(chart->font), left);
  chart->plot = plot = (TnRect){round(plot.x), round(plot.y), ceil(plot.width), ceil(plot.height)};
  self->flags = (TnRect){plot.x, plot.y - flags_height, plot.width, flags_height};
  self->lane = (TnRect){plot.x, plot.y + plot.height - lane_height, plot.width, lane_height};

  g_array_set_size(self->columns, 3 * ((guint)plot.width + 1));
  memset(self->columns->data, 0xff, self->columns->len * sizeof(gint64));
  double tallest = 0;
  for (gint64 item = find_event(self, plot.x), end = find_event(self, plot.x + plot.width);
       item < end; item++) {
    if (get_event(self, item)->kind != TN_TIME_EVENT_COLLECTION)
      continue;
    gint64 column = (gint64)CLAMP(get_event_x(self, item) - plot.x, 0, plot.width);
    gint64 *shown = get_column(self, column, CLAMP(get_collection(self, item)->generation, 0, 2));
    if (*shown == TN_NO_ITEM || get_stature(self, item) > get_stature(self, *shown))
      *shown = item;
    tallest = fmax(tallest, get_stature(self, item));
  }
  self->pause_scale = shows_pauses(self)
                          ? tn_axis_span_to(TN_UNIT_TIME, fmax(tallest, 1e4), lane_height)
                          : tn_span_new(0, 3, 1);
}

static TnRect get_collection_rect(const TnTimeTrack *self, gint64 item) {
  const TnCollection *collection = get_collection(self, item);
  double scale = self->lane.width / tn_span_get_length(&self->chart.x);
  double length = collection->background ? 0 : (double)MAX(collection->pause_ns, 0) * scale;
  double crowding = self->outline->n_collections / (self->chart.x.max * scale);
  double width = fmax(round(length), crowding < 0.1 ? 3 : crowding < 0.25 ? 2 : 1);
  double height =
      fmax(round(get_stature(self, item) / self->pause_scale.end * self->lane.height), 3);
  double x = fmin(get_event_x(self, item), self->lane.x + self->lane.width - fmin(width, 3));
  return (TnRect){x, self->lane.y + self->lane.height - height, width, height};
}

static double get_column_top(const TnTimeTrack *self, gint64 column) {
  double top = G_MAXDOUBLE;
  for (int generation = 0; generation <= 2; generation++) {
    if (*get_column(self, column, generation) != TN_NO_ITEM)
      top = fmin(top, get_collection_rect(self, *get_column(self, column, generation)).y);
  }
  return top;
}

/* A number stands right of its bar's top, where no other bar is in the way. */
static void draw_numbers(const TnTimeTrack *self, const TnPainter *painter) {
  double line = self->chart.line_height;
  gint64 n_columns = get_n_columns(self);
  for (gint64 i = 0; i < 3 * n_columns; i++) {
    gint64 column = i / 3;
    gint64 item = *get_column(self, column, 2 - (int)(i % 3));
    if (item == TN_NO_ITEM)
      continue;
    TnRect rect = get_collection_rect(self, item);
    double bottom = fmin(rect.y + line - 3, rect.y + rect.height);
    char number[16];
    int length = g_snprintf(number, sizeof number, "#%u", get_collection(self, item)->number);
    gint64 end = column + (gint64)(rect.width + 6 + 0.55 * line * length);
    gint64 free_until = column + 1;
    while (free_until < MIN(end, n_columns) && get_column_top(self, free_until) >= bottom - 2)
      free_until++;
    if (free_until < end)
      continue;
    tn_paint_text(painter, number, rect.x + rect.width + 3, bottom - line / 2, G_MAXDOUBLE, 0,
                  painter->palette->dim_text);
    i = 3 * end - 1;
  }
}

static void draw_collections(const TnTimeTrack *self, const TnPainter *painter) {
  const TnPalette *palette = painter->palette;
  for (int generation = 2; generation >= 0; generation--) {
    for (gint64 column = 0; column < get_n_columns(self); column++) {
      gint64 item = *get_column(self, column, generation);
      if (item == TN_NO_ITEM)
        continue;
      const TnCollection *collection = get_collection(self, item);
      TnRect rect = get_collection_rect(self, item);
      TnColor color =
          palette->generations[collection->for_snapshot ? TN_GENERATION_UNKNOWN : generation];
      if (collection->background && collection->end_ns != TN_UNKNOWN) {
        TnRect run = self->lane;
        run.x = rect.x;
        run.width = tn_chart_to_x(&self->chart, (double)collection->end_ns) - rect.x;
        tn_paint_rect(painter, run, tn_color_with_alpha(color, 0.18));
      }
      /* A taller bar of a younger generation goes on top of an older one's, not over it. */
      for (int older = generation + 1; older <= 2; older++) {
        gint64 other = *get_column(self, column, older);
        if (other != TN_NO_ITEM && get_stature(self, other) < get_stature(self, item))
          rect.height = fmin(rect.height, get_collection_rect(self, other).y - rect.y);
      }
      tn_paint_rect(painter, rect, color);
    }
  }
  if (self->lane.height > self->chart.line_height)
    draw_numbers(self, painter);
}

static gint64 find_next_flag(const TnTimeTrack *self, gint64 item, gint64 end) {
  while (item < end && get_event(self, item)->kind == TN_TIME_EVENT_COLLECTION)
    item++;
  return item;
}

static void draw_flag(const TnTimeTrack *self, const TnPainter *painter, gint64 item, double left,
                      double right) {
  const TnChart *chart = &self->chart;
  const TnPalette *palette = painter->palette;
  const TnTimeEvent *event = get_event(self, item);
  gboolean is_mark = event->kind == TN_TIME_EVENT_MARK;
  gboolean hot = item == chart->highlight || tn_chart_is_found(chart, item);
  TnColor color = !is_mark ? palette->accent : hot ? palette->text : palette->dim_text;
  double x = get_event_x(self, item);
  double middle = self->flags.y + chart->line_height / 2 + 1;
  tn_paint_line(painter, x, middle, x, self->lane.y + self->lane.height,
                tn_color_with_alpha(color, hot ? 1 : 0.45));
  tn_paint_rounded_rect(painter, (TnRect){x - 3, round(middle) - 3, 7, 7}, is_mark ? 1.5 : 3.5,
                        color);
  if (fmax(right - x, x - left) < 2 * chart->line_height)
    return;
  g_autofree char *label = is_mark ? g_strdup(self->outline->marks[event->index].text)
                                   : g_strdup_printf(_("Snapshot %u"), event->index + 1);
  TnTextStyle style = hot ? TN_TEXT_BOLD : 0;
  if (x - left > right - x && right - x - 14 < tn_font_measure(painter->font, label, style))
    tn_paint_text(painter, label, x - 7, middle, x - left - 14, style | TN_TEXT_RIGHT, color);
  else
    tn_paint_text(painter, label, x + 8, middle, right - x - 14, style, color);
}

/* A label goes right of its flag or, where there is more room, in the left half of the gap. */
static void draw_flags(const TnTimeTrack *self, const TnPainter *painter) {
  double right_edge = self->flags.x + self->flags.width;
  gint64 end = find_event(self, right_edge);
  double previous_x = -G_MAXDOUBLE;
  for (gint64 item = find_next_flag(self, find_event(self, self->flags.x), end); item < end;) {
    double x = get_event_x(self, item);
    gint64 next = find_next_flag(self, item + 1, end);
    double left =
        previous_x < 0 ? self->flags.x : fmin(previous_x + 10 * self->chart.line_height, x);
    double right = next < end ? get_event_x(self, next) : right_edge + 10;
    if (x > previous_x || item == self->chart.highlight)
      draw_flag(self, painter, item, left, fmin(right, x + 10 * self->chart.line_height + 8));
    previous_x = x;
    item = next;
  }
}

static void draw_selection(const TnTimeTrack *self, const TnPainter *painter) {
  const TnChart *chart = &self->chart;
  const TnPalette *palette = painter->palette;
  TnRect plot = chart->plot;
  double right_edge = plot.x + plot.width;
  double left = round(
      CLAMP(tn_chart_to_x(chart, (double)self->selected_start_ns), plot.x - 4, right_edge + 4));
  double right =
      round(CLAMP(tn_chart_to_x(chart, (double)self->selected_end_ns), plot.x - 4, right_edge + 4));
  TnColor veil = tn_color_with_alpha(palette->background, 0.62);
  tn_paint_rect(painter, (TnRect){plot.x, plot.y, fmax(left - plot.x, 0), plot.height}, veil);
  if (!self->selects_instant)
    tn_paint_rect(painter, (TnRect){right, plot.y, fmax(right_edge - right, 0), plot.height}, veil);
  if (self->selected_start_ns > 0)
    tn_paint_rect(painter, (TnRect){left - 1, plot.y, 2, plot.height}, palette->text);
  if (self->selected_end_ns != G_MAXINT64)
    tn_paint_rect(painter, (TnRect){right - 1, plot.y, 2, plot.height}, palette->text);
}

void tn_time_track_draw_axis(const TnTimeTrack *self, const TnPainter *painter) {
  if (shows_pauses(self))
    tn_axis_draw_y(painter, self->lane, &self->pause_scale, TN_UNIT_TIME);
  tn_axis_draw_x(painter, self->chart.plot, &self->chart.x, TN_UNIT_TIME, FALSE);
}

void tn_time_track_draw(const TnTimeTrack *self, const TnPainter *painter) {
  const TnChart *chart = &self->chart;
  TnRect plot = chart->plot;
  tn_paint_push_clip(painter, plot);
  draw_collections(self, painter);
  draw_selection(self, painter);
  gint64 item = chart->highlight;
  if (item >= TN_ITEM_INSTANT || is_event(self, item)) {
    double x = is_event(self, item) ? get_event_x(self, item)
                                    : tn_chart_to_x(chart, (double)(item - TN_ITEM_INSTANT));
    tn_paint_line(painter, x, plot.y, x, plot.y + plot.height,
                  tn_color_with_alpha(painter->palette->text, 0.6));
  }
  cairo_restore(painter->cr);
  if (is_event(self, item) && get_event(self, item)->kind == TN_TIME_EVENT_COLLECTION)
    tn_paint_outline(painter, tn_rect_inset(get_collection_rect(self, item), -1, -1, -1, -1), 1, 2,
                     painter->palette->text);
  draw_flags(self, painter);
}

/* Of several equally near, the one that is highlighted, or else the one that stands out. */
static gint64 find_nearest(const TnTimeTrack *self, double x, gboolean collections, double reach) {
  gint64 nearest = TN_NO_ITEM;
  double best = G_MAXDOUBLE;
  gint64 first = MAX(find_event(self, x - reach) - 1, 0);
  for (gint64 item = first, end = find_event(self, x + reach + 1); item < end; item++) {
    if ((get_event(self, item)->kind == TN_TIME_EVENT_COLLECTION) != collections)
      continue;
    TnRect rect =
        collections ? get_collection_rect(self, item) : (TnRect){get_event_x(self, item), 0, 1, 0};
    double distance = fmax(fmax(rect.x - floor(x), floor(x) + 1 - rect.x - rect.width), 0);
    double score = distance - (item == self->stepped_to ? 0.9 : rect.height / 1e4);
    if (distance <= reach && score < best) {
      best = score;
      nearest = item;
    }
  }
  return nearest;
}

static gint64 to_time_ns(const TnChart *chart, double x) {
  return llround(CLAMP(tn_chart_from_x(chart, x), 0, chart->x.max));
}

gint64 tn_time_track_hit(TnChart *chart, double x, double y) {
  const TnTimeTrack *self = (TnTimeTrack *)chart;
  if (tn_rect_contains(tn_rect_inset(self->flags, 0, -REACH, 0, -REACH), x, y))
    return find_nearest(self, x, FALSE, 3 * REACH);
  if (!tn_rect_contains(chart->plot, x, y))
    return TN_NO_ITEM;
  gint64 item = y >= self->lane.y ? find_nearest(self, x, TRUE, REACH) : TN_NO_ITEM;
  return item != TN_NO_ITEM ? item : TN_ITEM_INSTANT + to_time_ns(chart, x);
}

void tn_time_track_describe(TnChart *chart, gint64 item, TnPick *out_pick) {
  const TnTimeTrack *self = (TnTimeTrack *)chart;
  if (is_event(self, item)) {
    tn_time_event_describe(get_event(self, item), self->outline, out_pick);
    return;
  }
  gint64 time_ns = item - TN_ITEM_INSTANT;
  double step =
      tn_axis_choose_step(TN_UNIT_COUNT, tn_span_get_length(&chart->x) / chart->plot.width);
  out_pick->title =
      tn_axis_format_tick(TN_UNIT_TIME, (double)time_ns, fmin(step, 1e9), (double)time_ns);
  out_pick->link = tn_time_range_new_link(self->outline, 0, MAX(time_ns, 1));
  TnContents followed = TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_SURVIVAL;
  if ((self->outline->contents & followed) == followed)
    tn_selection_set(out_pick->link, TN_FACET_MEASURE, TN_MEASURE_LIVE);
}

const char *tn_time_track_find_mark(const TnTimeTrack *self, gint64 time_ns) {
  for (guint i = self->outline->n_marks; i-- > 0;) {
    if (self->outline->marks[i].time_ns <= time_ns)
      return self->outline->marks[i].text;
  }
  return NULL;
}

gboolean tn_time_track_locate(TnChart *chart, gint64 item, double *out_x, double *out_y) {
  TnTimeTrack *self = (TnTimeTrack *)chart;
  double time_ns =
      (double)(is_event(self, item) ? get_event(self, item)->time_ns : item - TN_ITEM_INSTANT);
  double room_ns = tn_span_get_length(&chart->x) / 20;
  tn_span_reveal(&chart->x, time_ns - room_ns, time_ns + room_ns);
  *out_x = fmin(tn_chart_to_x(chart, time_ns), chart->plot.x + chart->plot.width - 0.01);
  *out_y = !is_event(self, item) ? chart->plot.y
           : get_event(self, item)->kind == TN_TIME_EVENT_COLLECTION
               ? self->lane.y + self->lane.height - 1
               : self->flags.y + self->flags.height / 2;
  self->stepped_to = item;
  return TRUE;
}

gint64 tn_time_track_step(TnChart *chart, gint64 item, int step) {
  const TnTimeTrack *self = (TnTimeTrack *)chart;
  double time_ns = item >= TN_ITEM_INSTANT ? (double)(item - TN_ITEM_INSTANT)
                   : step < 0              ? chart->x.end
                                           : chart->x.start;
  if (self->events->len == 0) {
    time_ns += step * tn_span_get_length(&chart->x) / INSTANT_STEPS;
    return TN_ITEM_INSTANT + llround(CLAMP(time_ns, 0, chart->x.max));
  }
  if (!is_event(self, item))
    item = (gint64)tn_time_events_find(self->events, time_ns) - (step > 0);
  return CLAMP(item + step, 0, self->events->len - 1);
}

const char *tn_time_track_get_name(TnChart *chart, gint64 item) {
  const TnTimeTrack *self = (TnTimeTrack *)chart;
  const TnTimeEvent *event = get_event(self, item);
  if (event->kind == TN_TIME_EVENT_COLLECTION)
    return get_collection(self, item)->reason;
  return event->kind == TN_TIME_EVENT_MARK ? self->outline->marks[event->index].text : NULL;
}

static gint64 snap(const TnTimeTrack *self, double x) {
  gint64 item = find_nearest(self, x, FALSE, REACH);
  gboolean at_edge = x <= self->chart.plot.x || x >= self->chart.plot.x + self->chart.plot.width;
  return item != TN_NO_ITEM && !at_edge ? get_event(self, item)->time_ns
                                        : to_time_ns(&self->chart, x);
}

TnSelection *tn_time_track_drag(TnChart *chart, double x0, double y0, double x1, double y1,
                                TnRect *band) {
  const TnTimeTrack *self = (TnTimeTrack *)chart;
  gint64 start_ns = snap(self, fmin(x0, x1));
  gint64 end_ns = snap(self, fmax(x0, x1));
  if (start_ns >= end_ns)
    return NULL;
  band->x = round(tn_chart_to_x(chart, (double)start_ns));
  band->width = round(tn_chart_to_x(chart, (double)end_ns)) - band->x;
  return tn_time_range_new_link(self->outline, start_ns, end_ns);
}
