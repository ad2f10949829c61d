#include "analysis/gc/events.h"

#include <glib/gi18n.h>
#include <math.h>

#include "store/event-log.h"

#define MAX_LISTED 500000
#define MAX_KEPT_BYTES 1000000000
#define MAX_KIND_ID (1 << 20)

typedef struct {
  char *provider, *name; /* NULL if there is no such kind */
  TnEventLayout *layout;
  guint64 count;
  gboolean is_named; /* by the search */
} Kind;

typedef struct Scan Scan;
typedef void (*Visit)(Scan *self, Kind *kind, const TnLoggedEvent *event);

struct Scan {
  const TnQuery *query;
  const char *search;
  const TnOutline *outline;
  GArray *kinds; /* by id */
  gint64 start_ns, end_ns, thread;
  guint64 kept_bytes; /* in `table` */
  GString *fields;    /* of the event being visited, once asked for */
  Visit visit;
  TnTable *table;
  guint64 n_found, limit;
};

static void clear_kind(gpointer data) {
  Kind *kind = data;
  g_free(kind->provider);
  g_free(kind->name);
  g_clear_pointer(&kind->layout, tn_event_layout_free);
}

static void scan_clear(Scan *self) {
  g_array_unref(self->kinds);
  g_string_free(self->fields, TRUE);
  g_clear_pointer(&self->table, tn_table_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scan, scan_clear)

static gboolean add_kind(sqlite3_stmt *row, gpointer data, GError **error) {
  Scan *self = data;
  guint id = (guint)sqlite3_column_int64(row, 0) % MAX_KIND_ID;
  g_array_set_size(self->kinds, MAX(self->kinds->len, id + 1));
  Kind *kind = &g_array_index(self->kinds, Kind, id);
  clear_kind(kind);
  g_autofree char *layout = tn_row_dup_text(row, 3, NULL);
  *kind =
      (Kind){tn_row_dup_text(row, 1, ""), tn_row_dup_text(row, 2, ""),
             tn_event_layout_new(layout, sqlite3_column_int(row, 4)), sqlite3_column_int64(row, 5)};
  g_autofree char *title = g_strconcat(kind->provider, "/", kind->name, NULL);
  kind->is_named = self->search == NULL || strcasestr(title, self->search) != NULL;
  return TRUE;
}

static gboolean scan_init(Scan *self, const TnQuery *query, const char *search, GError **error) {
  *self = (Scan){query,
                 search != NULL && *search != '\0' ? search : NULL,
                 tn_recording_get_outline(query->recording),
                 g_array_new(FALSE, TRUE, sizeof(Kind)),
                 .thread = tn_selection_get(query->selection, TN_FACET_THREAD, TN_UNKNOWN),
                 .fields = g_string_new(NULL),
                 .limit = G_MAXUINT64};
  g_array_set_clear_func(self->kinds, clear_kind);
  self->start_ns = tn_selection_get(query->selection, TN_FACET_START_NS, 0);
  self->end_ns = tn_selection_get(query->selection, TN_FACET_END_NS, G_MAXINT64);
  return tn_recording_select(query->recording, add_kind, self, query->cancellable, error,
                             "SELECT id, ifnull(provider, ''), ifnull(event, ''), layout,"
                             " pointer_size, count FROM event_kinds WHERE process = ?1",
                             "");
}

static const char *get_fields(Scan *self, const Kind *kind, const TnLoggedEvent *event) {
  if (self->fields->len == 0)
    tn_event_layout_write_json(kind->layout, event->payload, self->fields);
  return self->fields->str;
}

static gboolean scan_block(sqlite3_stmt *row, gpointer data, GError **error) {
  Scan *self = data;
  g_auto(TnEventBlock) block = {0};
  if (self->n_found > self->limit)
    return TRUE;
  tn_event_block_load(&block, row, 0);
  for (TnLoggedEvent event; self->n_found <= self->limit && tn_event_block_next(&block, &event);) {
    if (event.time_ns < self->start_ns || event.time_ns >= self->end_ns ||
        event.kind >= self->kinds->len || event.thread >= self->outline->n_threads ||
        (self->thread != TN_UNKNOWN && self->outline->threads[event.thread].os_id != self->thread))
      continue;
    Kind *kind = &g_array_index(self->kinds, Kind, event.kind);
    g_string_truncate(self->fields, 0);
    if (kind->layout != NULL &&
        (kind->is_named || strcasestr(get_fields(self, kind, &event), self->search) != NULL) &&
        self->n_found++ < self->limit)
      self->visit(self, kind, &event);
    if (self->kept_bytes > MAX_KEPT_BYTES)
      return tn_fail(error, TN_ERROR_LIMIT,
                     _("The selected events take more than 1 GB. Narrow them, or query the table "
                       "“events” with “tenure sql”."));
  }
  if (block.rest.overrun)
    return tn_fail(error, TN_ERROR_DAMAGED, _("%s is damaged: its events cannot be read"),
                   tn_recording_get_path(self->query->recording));
  return !g_cancellable_set_error_if_cancelled(self->query->cancellable, error);
}

static gboolean scan(Scan *self, Visit visit, GError **error) {
  self->visit = visit;
  self->n_found = 0;
  return tn_recording_select(self->query->recording, scan_block, self, self->query->cancellable,
                             error,
                             "SELECT first_ns, data FROM event_blocks WHERE process = ?1"
                             " AND last_ns >= ?2 AND first_ns < ?3 ORDER BY first_event",
                             "ll", self->start_ns, self->end_ns);
}

static void count_event(Scan *self, Kind *kind, const TnLoggedEvent *event) {
  kind->count++;
}

/* Without a selection, the counts that the kinds came with hold. */
static gboolean count_events(Scan *self, GError **error) {
  if (self->search == NULL && self->start_ns <= 0 && self->end_ns == G_MAXINT64 &&
      self->thread == TN_UNKNOWN)
    return TRUE;
  for (guint i = 0; i < self->kinds->len; i++)
    g_array_index(self->kinds, Kind, i).count = 0;
  return scan(self, count_event, error);
}

static int compare_kinds(gconstpointer a, gconstpointer b) {
  const Kind *first = a, *second = b;
  int order = g_strcmp0(first->provider, second->provider);
  return order != 0 ? order : g_strcmp0(first->name, second->name);
}

TnTable *tn_events_new_counts(const TnQuery *query, const char *search, GError **error) {
  static const TnColumn columns[] = {
      {"provider", N_("Provider"), TN_CELL_TEXT},
      {"event", N_("Event"), TN_CELL_TEXT},
      {"count", N_("Count"), TN_CELL_COUNT, TN_COLUMN_WEIGHT},
  };
  g_auto(Scan) self;
  if (!scan_init(&self, query, search, error) || !count_events(&self, error))
    return NULL;
  /* An event's versions are kinds of their own, under one name. */
  g_array_sort(self.kinds, compare_kinds);
  TnTable *table = tn_table_new(query->recording, columns, G_N_ELEMENTS(columns));
  guint64 count = 0;
  for (guint i = 0; i < self.kinds->len; i++) {
    const Kind *kind = &g_array_index(self.kinds, Kind, i);
    count += kind->count;
    if (count == 0 || (i + 1 < self.kinds->len && compare_kinds(kind, kind + 1) == 0))
      continue;
    tn_table_add_row(
        table,
        (TnCell[]){{.text = kind->provider}, {.text = kind->name}, {.integer = (gint64)count}});
    count = 0;
  }
  tn_table_sort(table, 2, TRUE);
  return table;
}

static void list_event(Scan *self, Kind *kind, const TnLoggedEvent *event) {
  const TnNames *names = tn_recording_get_names(self->query->recording, NULL);
  tn_table_add_row(
      self->table,
      (TnCell[]){{.integer = event->time_ns},
                 {.integer = event->thread != 0 ? self->outline->threads[event->thread].os_id
                                                : TN_UNKNOWN},
                 {.text = kind->provider},
                 {.text = kind->name},
                 {.text = get_fields(self, kind, event)},
                 {.integer = event->stack < names->n_frames ? (gint64)event->stack : 0}});
  self->kept_bytes += self->fields->len;
}

TnTable *tn_events_new_list(const TnQuery *query, const char *search, gint64 limit,
                            GError **error) {
  static const TnColumn columns[] = {
      {"time_ms", N_("Time"), TN_CELL_TIME},
      {"thread", N_("Thread"), TN_CELL_ID, 0, TN_FACET_THREAD},
      {"provider", N_("Provider"), TN_CELL_TEXT, TN_COLUMN_DETAIL},
      {"event", N_("Event"), TN_CELL_TEXT},
      {"fields", N_("Fields"), TN_CELL_TEXT},
      {"frames", N_("Stack"), TN_CELL_STACK, TN_COLUMN_DETAIL},
  };
  g_auto(Scan) self;
  if (!scan_init(&self, query, search, error) || !tn_recording_get_names(query->recording, error))
    return NULL;
  self.limit = limit != TN_UNKNOWN ? limit : MAX_LISTED;
  if (limit == TN_UNKNOWN && !scan(&self, count_event, error))
    return NULL;
  if (self.n_found > self.limit) {
    tn_fail(error, TN_ERROR_LIMIT,
            _("More than 500,000 events are selected. Narrow them by time, thread or search, set "
              "a limit, or query the table “events” with “tenure sql”."));
    return NULL;
  }
  self.table = tn_table_new(query->recording, columns, G_N_ELEMENTS(columns));
  if (!scan(&self, list_event, error))
    return NULL;
  if (self.n_found > self.limit)
    tn_table_add_note(self.table, _("These are only the first events; more are selected."));
  return g_steal_pointer(&self.table);
}

static gboolean is_count(const TnField *field) {
  static const char *const words[] = {"samples", "calls", "allocations", "bytes", "instances"};
  gboolean found = FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS(words); i++)
    found |= strcasestr(field->name, words[i]) != NULL;
  return found && strchr(field->name, '%') == NULL;
}

static TnCellKind get_cell_kind(const TnField *field) {
  if (field->type != TN_FIELD_REAL)
    return TN_CELL_TEXT;
  if (is_count(field))
    return TN_CELL_COUNT;
  return g_ascii_strcasecmp(field->name, "Level") == 0 || g_str_has_suffix(field->name, "ID") ||
                 strcasestr(field->name, "Line") != NULL
             ? TN_CELL_ID
             : TN_CELL_REAL;
}

static void add_summary_row(Scan *self, Kind *kind, const TnLoggedEvent *event) {
  TnCell cells[TN_LAYOUT_MAX_FIELDS];
  TnPayload payload = event->payload;
  for (guint i = 0; i < tn_table_get_n_columns(self->table); i++) {
    TnCellKind cell_kind = tn_table_get_column(self->table, i)->kind;
    if (cell_kind == TN_CELL_TEXT) {
      const char *text = (const char *)tn_payload_text(&payload, 1).next;
      cells[i].text = !payload.overrun && g_utf8_validate(text, -1, NULL) ? text : NULL;
      continue;
    }
    cells[i].integer = (gint64)tn_payload_u64(&payload); /* the bits of a double */
    if (cell_kind != TN_CELL_REAL)
      cells[i].integer = fabs(cells[i].real) < 9e18 ? llround(cells[i].real) : TN_UNKNOWN;
  }
  tn_table_add_row(self->table, cells);
  self->kept_bytes +=
      tn_payload_left(&event->payload) + (1 + tn_table_get_n_columns(self->table)) * sizeof *cells;
}

TnTable *tn_events_new_summary_table(const TnQuery *query, GError **error) {
  g_autoptr(TnSelection) everything = tn_selection_new();
  TnQuery whole = {query->recording, NULL, everything, query->cancellable};
  g_auto(Scan) self;
  if (!scan_init(&self, &whole, NULL, error))
    return NULL;
  const TnEventLayout *layout =
      self.kinds->len > 0 ? g_array_index(self.kinds, Kind, 0).layout : NULL;
  TnColumn columns[TN_LAYOUT_MAX_FIELDS];
  guint n_columns = layout != NULL ? layout->n_fields : 0;
  gboolean has_times = FALSE;
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < n_columns; i++) {
    const TnField *field = &layout->fields[i];
    g_autofree char *lower = g_ascii_strdown(field->name, -1);
    GString *key = g_string_new(lower);
    g_string_replace(key, "%", "percent", 0);
    columns[i] =
        (TnColumn){key->str, g_strdelimit(g_strdup(field->name), "_", ' '), get_cell_kind(field)};
    g_ptr_array_add(names, g_string_free(key, FALSE));
    g_ptr_array_add(names, (char *)columns[i].title);
    has_times |= g_str_has_suffix(lower, "time");
  }
  self.table = tn_table_new(query->recording, columns, n_columns);
  tn_table_set_data(self.table, "headings", names, (GDestroyNotify)g_ptr_array_unref);
  if (has_times)
    tn_table_add_note(self.table,
                      _("The file does not say what unit its times are in. If you know "
                        "it, add it to the headings, as “Elapsed Exclusive Time (ms)”."));
  return scan(&self, add_summary_row, error) ? g_steal_pointer(&self.table) : NULL;
}
