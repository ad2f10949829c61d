/* What is asked of a recording: reports, charts, exports, SQL, selections and budgets. */
#include "analysis/budgets/budget.h"
#include "analysis/source/source-text.h"
#include "analysis/table-output.h"
#include "analysis/user-query.h"
#include "base/payload.h"
#include "cli/clr-profiler/switches.h"
#include "cli/command.h"
#include "exports/export.h"
#include "readers/import.h"
#include "reports/report.h"
#include "store-mutator.h"
#include "store/bulk.h"
#include "store/source-name.h"

enum { SHOWN_ROWS = 20, CHART_WIDTH = 400, CHART_HEIGHT = 300, QUESTIONS = 3 };

static TnPayload source_file = {0};

/* A recording names source files, and an input cannot be let to name any file. */
FUZZ_WRAP(GBytes *, tn_bounded_file_read, const char *path, gsize max_file_size, guint64 offset,
          gsize size) {
  static const char source[] = "class A {\r\n\tvoid B() {}\n\xff}";
  if (source_file.next != NULL)
    return g_bytes_new_static(source_file.next, tn_payload_left(&source_file));
  return g_str_has_suffix(path, ".cs") ? g_bytes_new_static(source, strlen(source)) : NULL;
}

static guint count_items(gconstpointer array) {
  return array != NULL ? g_strv_length((char **)array) : 0;
}

#define CHOOSE(array, chance) ((array)[g_rand_int_range(chance, 0, (int)count_items(array))])

static void print(const TnTable *table, GRand *chance) {
  static FILE *out;
  if (out == NULL)
    out = fopen("/dev/null", "we");
  if (table != NULL)
    tn_table_write(table, g_rand_int_range(chance, 0, TN_FORMAT_MARKDOWN + 1), SHOWN_ROWS, out);
}

static void explore(TnChart *chart, GRand *chance) {
  cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_A8, 1, 1);
  cairo_t *canvas = cairo_create(surface);
  TnPalette palette = tn_palette_for_style(FALSE);
  double x = g_rand_double_range(chance, 0, CHART_WIDTH);
  double y = g_rand_double_range(chance, 0, CHART_HEIGHT);
  tn_chart_set_size(chart, CHART_WIDTH, CHART_HEIGHT);
  if (g_rand_int_range(chance, 0, 4) == 0)
    tn_chart_zoom(chart, 3, x, y);
  tn_chart_draw(chart, canvas, &palette);
  if (g_rand_boolean(chance))
    tn_chart_step(chart, 1, &x, &y);
  TnPick pick = {0};
  tn_chart_pick(chart, x, y, &pick);
  tn_pick_clear(&pick);
  g_autoptr(TnSelection) dragged G_GNUC_UNUSED = tn_chart_drag(chart, x, y, x + 40, y + 40);
  cairo_destroy(canvas);
  cairo_surface_destroy(surface);
}

/* Returns the link of one of its rows, or NULL. */
static TnSelection *show(const TnReport *report, TnQuery query, GRand *chance) {
  g_autoptr(TnSelection) selection = tn_selection_copy(query.selection);
  for (guint i = 0; i < count_items(report->options); i++) {
    const TnChoice *choice = report->options[i]->choices;
    while (choice != NULL && choice[1].value != NULL && g_rand_int_range(chance, 0, 3) > 0)
      choice++;
    if (choice != NULL)
      tn_selection_set_option(selection, report->options[i]->key, choice->value);
  }
  query.selection = selection;
  if (report->flags & TN_REPORT_NEEDS_BASELINE ||
      (report->flags & TN_REPORT_TAKES_BASELINE && g_rand_boolean(chance)))
    query.baseline = query.recording;
  g_autoptr(GError) error = NULL;
  g_autoptr(TnTable) table = tn_report_run(report, &query, &error);
  g_assert_cmpint(table == NULL, ==, error != NULL);
  if (table == NULL)
    return NULL;
  print(table, chance);
  g_autoptr(TnChart) chart = report->new_chart ? report->new_chart(&query, table, &error) : NULL;
  if (chart != NULL)
    explore(chart, chance);
  guint n_rows = tn_table_get_n_rows(table);
  return n_rows > 0 ? tn_table_dup_link(table, g_rand_int(chance) % n_rows) : NULL;
}

static void export(const TnExport *format, const TnQuery *query) {
  static guint8 room[1 << 18]; /* A longer export meets a full disk. */
  g_autoptr(GOutputStream) out = g_memory_output_stream_new(room, sizeof room, NULL, NULL);
  g_autoptr(GError) error = NULL;
  if (tn_recording_require(query->recording, format->needs, &error))
    format->write(query, out, &error);
}

static void run_sql(TnRecording *recording, GRand *chance) {
  static const char *const queries[] = {
      "SELECT * FROM events", "SELECT * FROM events WHERE time_ns > 5 LIMIT 9",
      "SELECT *, stack_text(stack) FROM sites", "SELECT * FROM allocations, ticks LIMIT 99", NULL};
  g_autoptr(GError) error = NULL;
  g_autoptr(TnTable) table = tn_user_query_run(recording, CHOOSE(queries, chance), NULL, &error);
  print(table, chance);
}

static void describe(const TnQuery *query) {
  g_array_unref(tn_selection_list_chips(query->selection, query->recording));
  g_free(tn_query_explain_unmatched(query));
}

/* Reports that the recording has no data for are seldom chosen. */
static const TnReport *choose_report(const TnQuery *query, GRand *chance) {
  const TnReport *report = CHOOSE(tn_reports_get_all(), chance);
  TnQuery compared = {query->recording, query->recording, query->selection};
  for (int tries = 0; tries < 4 && !tn_report_is_available(report, &compared); tries++)
    report = CHOOSE(tn_reports_get_all(), chance);
  return report;
}

/* As a user would: each view is under the selection that a row of the one before has made. */
static void browse(TnRecording *recording, TnSelection *selection, GRand *chance) {
  TnQuery query = {recording, NULL, selection};
  for (int left = QUESTIONS; left > 0; left--) {
    int kind = g_rand_int_range(chance, 0, 16);
    g_autoptr(TnSelection) link = NULL;
    if (kind == 0)
      run_sql(recording, chance);
    else if (kind == 1)
      export(CHOOSE(tn_exports_get_all(), chance), &query);
    else
      link = show(choose_report(&query, chance), query, chance);
    if (link != NULL && g_rand_boolean(chance)) {
      tn_selection_merge(selection, link);
      describe(&query);
    }
  }
}

static void open_and_browse(const guint8 *data, gsize size, guint32 choice) {
  g_autoptr(GError) error = NULL;
  g_autoptr(TnRecording) recording =
      tn_input_open(fuzz_save("input", data, size), TN_UNKNOWN, NULL, &error);
  g_assert_cmpint(recording == NULL, ==, error != NULL);
  g_autoptr(GRand) chance = g_rand_new_with_seed(choice);
  g_autoptr(TnSelection) selection = tn_selection_new();
  if (g_rand_int_range(chance, 0, 4) == 0)
    tn_selection_set(selection, TN_FACET_MEASURE, g_rand_int_range(chance, 0, TN_N_MEASURES));
  if (recording == NULL)
    return;
  if (g_rand_int_range(chance, 0, 16) == 0)
    tn_bulk_unpack_facts(recording, 1, NULL);
  browse(recording, selection, chance);
}

static void run_store(const guint8 *data, gsize size, gconstpointer unused) {
  guint32 choice = 0;
  if (size >= FUZZ_CHOICE_OFFSET + sizeof choice)
    memcpy(&choice, data + FUZZ_CHOICE_OFFSET, sizeof choice);
  open_and_browse(data, size, choice);
}

static void run_import(const guint8 *data, gsize size, gconstpointer unused) {
  g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
  open_and_browse(data, size, g_bytes_hash(bytes));
}

/* The seeds' script makes it. */
static TnRecording *get_known_recording(void) {
  static TnRecording *recording;
  if (recording == NULL)
    recording = tn_recording_open(g_getenv("TENURE_FUZZ_RECORDING"), TN_UNKNOWN, NULL);
  g_assert_nonnull(recording);
  return recording;
}

/* Each line is a letter for the facet or the kind of budget, and then what a user typed. */
static GStrv dup_lines(const guint8 *data, gsize size) {
  g_autofree char *text = g_utf8_make_valid((const char *)data, (gssize)size);
  return g_strsplit(text, "\n", 8);
}

static void run_selection(const guint8 *data, gsize size, gconstpointer unused) {
  g_auto(GStrv) lines = dup_lines(data, size);
  g_autoptr(TnSelection) selection = tn_selection_new();
  TnQuery query = {get_known_recording(), NULL, selection};
  for (char **line = lines; *line != NULL; line++) {
    TnFacet facet = (guint)(**line - 'A');
    g_autoptr(GError) error = NULL;
    if (facet > TN_FACET_NONE && facet < TN_N_FACETS)
      tn_selection_parse(selection, facet, *line + 1, query.recording, &error);
  }
  describe(&query);
  g_autoptr(GRand) chance = g_rand_new_with_seed(size);
  g_autoptr(TnSelection) link G_GNUC_UNUSED =
      tn_selection_is_empty(selection) ? NULL : show(choose_report(&query, chance), query, chance);
}

static void run_budgets(const guint8 *data, gsize size, gconstpointer unused) {
  g_auto(GStrv) lines = dup_lines(data, size);
  g_autoptr(TnSelection) selection = tn_selection_new();
  TnQuery query = {get_known_recording(), NULL, selection};
  for (char **line = lines; *line != NULL; line++) {
    TnBudgetKind kind = (guint)(**line - 'A');
    g_autoptr(GError) error = NULL;
    TnBudget budget = {0};
    if (kind < TN_N_BUDGET_KINDS && tn_budget_parse(&budget, kind, *line + 1, &error)) {
      g_autoptr(TnTable) table G_GNUC_UNUSED =
          tn_budgets_new_table(&query, &query, &budget, 1, &error);
      g_free(tn_budget_dup_title(&budget));
    }
    tn_budget_clear(&budget);
  }
}

/* The file that was compiled, by its checksum. */
static void run_source_file(const guint8 *data, gsize size, gconstpointer unused) {
  g_autofree char *digits = g_compute_checksum_for_data(G_CHECKSUM_SHA1, data, size);
  g_autofree char *checksum = g_strconcat("sha1:", digits, NULL);
  source_file = tn_payload_over(data, size);
  g_autoptr(GPtrArray) lines =
      tn_source_text_read(&(TnSourcePlace){"A.B", "a.cs", checksum}, (const char *[]){NULL}, NULL);
  for (guint i = 0; i < lines->len; i++)
    g_assert_true(g_utf8_validate(lines->pdata[i], -1, NULL));
}

/* A class's name and, on the next line, a method's. */
static void run_function_name(const guint8 *data, gsize size, gconstpointer unused) {
  g_auto(GStrv) lines = dup_lines(data, size);
  g_autofree char *name = g_strjoinv(".", lines);
  TnFunction function = {.name = name, .class_length = *lines != NULL ? strlen(*lines) : 0};
  GStringChunk *texts = g_string_chunk_new(64);
  tn_function_take_source_name(&function, texts);
  g_assert_true(g_utf8_validate(function.name, -1, NULL));
  g_assert_cmpuint(function.class_length, <=, strlen(function.name));
  g_string_chunk_free(texts);
}

FUZZ_STAND_IN(GCancellable *tn_command_get_interrupt(void), NULL)

/* CLR Profiler's command line, an argument on each line. */
static void run_switches(const guint8 *data, gsize size, gconstpointer unused) {
  g_auto(GStrv) arguments = dup_lines(data, size);
  g_autoptr(GError) error = NULL;
  TnSwitches switches;
  gboolean parsed = tn_switches_parse(&switches, arguments, &error);
  g_assert_cmpint(parsed, ==, error == NULL);
  for (guint i = 0; parsed && i < switches.n_times; i++)
    g_assert_nonnull(switches.times[i]);
}

const FuzzTarget fuzz_targets[] = {
    {"store", run_store, NULL, fuzz_mutate_store},
    {"import", run_import},
    {"selection", run_selection},
    {"budgets", run_budgets},
    {"source-file", run_source_file},
    {"function-name", run_function_name},
    {"switches", run_switches},
    {NULL},
};
