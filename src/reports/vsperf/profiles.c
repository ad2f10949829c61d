/* The summaries that are Tenure's own views of stacks, under VSPerfReport's headings. */
#include <math.h>

#include "analysis/source/source-index.h"
#include "analysis/stacks/call-tree.h"
#include "analysis/stacks/callers.h"
#include "analysis/stacks/function-list.h"
#include "reports/vsperf/summaries.h"

typedef enum { VALUE, PERCENT, PER_CALL } Form;

typedef struct {
  const char *key, *heading;
  const char *whole_key; /* the figure that adds up to its whole; NULL if it has no percentage */
} Figure;

static const Figure figures[] = {
    {"calls", "Number of Calls"},
    {"inclusive_ms", "Elapsed Inclusive Time", "exclusive_ms"},
    {"exclusive_ms", "Elapsed Exclusive Time", "exclusive_ms"},
    {"inclusive_running_ms", "Application Inclusive Time", "exclusive_running_ms"},
    {"exclusive_running_ms", "Application Exclusive Time", "exclusive_running_ms"},
    {"inclusive_samples", "Inclusive Samples", "exclusive_samples"},
    {"exclusive_samples", "Exclusive Samples", "exclusive_samples"},
    {"inclusive_objects", "Inclusive Allocations", "exclusive_objects"},
    {"exclusive_objects", "Exclusive Allocations", "exclusive_objects"},
    {"inclusive_bytes", "Inclusive Bytes", "exclusive_bytes"},
    {"exclusive_bytes", "Exclusive Bytes", "exclusive_bytes"},
};

#define MAX_FIELDS (3 * G_N_ELEMENTS(figures))

typedef struct {
  guint column; /* of the view */
  Form form;
  gint64 whole;
} Field;

typedef enum { FUNCTIONS, MODULES, CALLERS, TREE, TYPES } Kind;

/* The columns before the figures, and after them. */
enum { ROLE, LEVEL, NAME, N_BEFORE };
enum { PATH, LINE, MODULE, ROOT, PROCESS, PID, N_AFTER };

typedef struct {
  Kind kind;
  TnTable *view;
  TnTable *totals; /* a list of functions */
  TnSourceIndex *index;
  Field fields[MAX_FIELDS];
  guint n_fields;
  TnTable *table;
} Summary;

static void clear_summary(Summary *self) {
  g_clear_pointer(&self->view, tn_table_unref);
  g_clear_pointer(&self->totals, tn_table_unref);
  g_clear_pointer(&self->index, tn_source_index_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Summary, clear_summary)

static gint64 add_up(const TnTable *table, const char *key) {
  int column = tn_table_find_column(table, key);
  gint64 sum = 0;
  for (guint row = 0; column >= 0 && row < tn_table_get_n_rows(table); row++)
    sum += MAX(tn_table_get_row(table, row)[column].integer, 0);
  return sum;
}

static void add_fields(Summary *self, Form form, GArray *columns) {
  TnContents contents = tn_recording_get_outline(tn_table_get_recording(self->view))->contents;
  for (const Figure *figure = figures; figure < figures + G_N_ELEMENTS(figures); figure++) {
    int column = tn_table_find_column(self->view, figure->key);
    if (column < 0)
      continue;
    TnCellKind kind = tn_table_get_column(self->view, column)->kind;
    if ((kind == TN_CELL_TIME && !(contents & TN_CONTENTS_CALL_TIMES)) ||
        (form == PERCENT && figure->whole_key == NULL) ||
        (form == PER_CALL && kind != TN_CELL_TIME))
      continue;
    g_autofree char *heading = g_strconcat(form == PER_CALL ? "Avg " : "", figure->heading,
                                           form == PERCENT ? " %" : "", NULL);
    TnColumn spec = {g_intern_string(heading), "", form == PERCENT ? TN_CELL_REAL : kind};
    g_array_append_val(columns, spec);
    self->fields[self->n_fields++] =
        (Field){column, form, form == PERCENT ? add_up(self->totals, figure->whole_key) : 0};
  }
}

static TnColumnFlags show_if(gboolean shown) {
  return shown ? 0 : TN_COLUMN_HIDDEN;
}

static void prepare_table(Summary *self) {
  Kind kind = self->kind;
  const char *name = kind == MODULES ? "Module Name" : kind == TYPES ? "Name" : "Function Name";
  const TnColumn before[N_BEFORE] = {
      [ROLE] = {"Type", "", TN_CELL_TEXT, show_if(kind == CALLERS)},
      [LEVEL] = {"Level", "", TN_CELL_ID, show_if(kind == TREE || kind == TYPES)},
      [NAME] = {name, "", TN_CELL_TEXT},
  };
  const TnColumn after[N_AFTER] = {
      [PATH] = {"Source File", "", TN_CELL_TEXT, show_if(kind != MODULES)},
      [LINE] = {"Function Line Number", "", TN_CELL_ID, show_if(kind != MODULES)},
      [MODULE] = {"Module Name", "", TN_CELL_TEXT, show_if(kind != MODULES)},
      [ROOT] = {"Root Function Name", "", TN_CELL_TEXT, show_if(kind == CALLERS)},
      [PROCESS] = {"Process Name", "", TN_CELL_TEXT},
      [PID] = {"Process ID", "", TN_CELL_ID},
  };
  g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(TnColumn));
  g_array_append_vals(columns, before, N_BEFORE);
  for (Form form = VALUE; form <= PER_CALL; form++)
    add_fields(self, form, columns);
  g_array_append_vals(columns, after, N_AFTER);
  self->table = tn_table_new(tn_table_get_recording(self->view), (const TnColumn *)columns->data,
                             columns->len);
}

static const char *get_text(const Summary *self, const TnCell *row, const char *key) {
  int column = tn_table_find_column(self->view, key);
  return column >= 0 ? row[column].text : NULL;
}

static TnCell compute_field(const Summary *self, const Field *field, const TnCell *row) {
  gint64 value = row[field->column].integer;
  if (field->form == PERCENT)
    return (TnCell){.real = value != TN_UNKNOWN ? tn_vsperf_get_percent(value, field->whole) : NAN};
  if (field->form == VALUE)
    return row[field->column];
  gint64 calls = row[tn_table_find_column(self->view, "calls")].integer;
  return (TnCell){.integer = calls > 0 && value != TN_UNKNOWN ? value / calls : TN_UNKNOWN};
}

/* `row` is laid out as the view's are. */
static void add_row(Summary *self, const TnCell *row, const char *role, guint level,
                    const char *name) {
  const TnProcess *process = &tn_recording_get_outline(tn_table_get_recording(self->view))->process;
  const TnSourcePlace *place = tn_source_index_find(self->index, name);
  TnCell cells[N_BEFORE + MAX_FIELDS + N_AFTER] = {
      [ROLE].text = role, [LEVEL].integer = level, [NAME].text = name};
  for (guint i = 0; i < self->n_fields; i++)
    cells[N_BEFORE + i] = compute_field(self, &self->fields[i], row);
  TnCell *after = cells + N_BEFORE + self->n_fields;
  after[PATH].text = place != NULL ? place->path : NULL;
  after[LINE].integer = place != NULL ? place->first_line : TN_UNKNOWN;
  after[MODULE].text = self->kind != MODULES ? get_text(self, row, "module") : NULL;
  after[ROOT].text = get_text(self, row, "function");
  after[PROCESS].text = process->name;
  after[PID].integer = process->pid;
  tn_table_add_row(self->table, cells);
}

static void add_process_row(Summary *self) {
  g_autofree TnCell *row = g_new0(TnCell, tn_table_get_n_columns(self->view));
  for (const Figure *figure = figures; figure < figures + G_N_ELEMENTS(figures); figure++) {
    int column = tn_table_find_column(self->view, figure->key);
    if (column >= 0 && g_str_has_prefix(figure->key, "inclusive"))
      row[column].integer = add_up(self->totals, figure->whole_key);
  }
  add_row(self, row, NULL, 0,
          tn_recording_get_outline(tn_table_get_recording(self->view))->process.name);
}

/* NULL for the types that a function allocates. */
static const char *translate_role(const char *role) {
  return g_str_equal(role, "function") ? "Root"
         : g_str_equal(role, "caller") ? "Caller"
         : g_str_equal(role, "callee") ? "Callee"
                                       : NULL;
}

static void add_rows(Summary *self) {
  guint n_rows = tn_table_get_n_rows(self->view);
  g_autofree guint *levels = g_new0(guint, n_rows + 1);
  if (self->kind == TREE)
    add_process_row(self);
  for (guint i = 0; i < n_rows; i++) {
    const TnCell *row = tn_table_get_row(self->view, i);
    guint parent = tn_table_is_tree(self->view) ? tn_table_get_parent(self->view, i) : TN_NO_ROW;
    levels[i] = parent != TN_NO_ROW ? levels[parent] + 1 : self->kind == TREE;
    const char *role = self->kind == CALLERS ? translate_role(row[0].text) : "";
    const char *name = row[self->kind == CALLERS].text;
    if (role != NULL)
      add_row(self, row, role, levels[i], name != NULL ? name : "Unknown Frame(s)");
  }
}

static TnTable *new_view(const TnQuery *query, Kind kind, GError **error) {
  TnCallTreeSpec tree = {.companions = TRUE, .max_rows = TN_CALL_TREE_MAX_ROWS};
  TnCallTreeSpec types = {.bottom_up = TRUE, .types = TRUE, .max_rows = TN_CALL_TREE_USUAL_ROWS};
  if (kind == CALLERS)
    return tn_callers_new_table(query, TRUE, FALSE, error);
  if (kind == TREE || kind == TYPES)
    return tn_call_tree_new_table(query, kind == TREE ? &tree : &types, error);
  return tn_function_list_new_table(query, kind == MODULES ? TN_LABEL_MODULE : TN_LABEL_FUNCTION,
                                    FALSE, error);
}

static TnTable *new_table(const TnQuery *asked, Kind kind, GError **error) {
  g_autoptr(TnSelection) selection = tn_selection_copy(asked->selection);
  TnQuery query = {asked->recording, NULL, selection, asked->cancellable};
  if (kind == TYPES)
    tn_selection_set(selection, TN_FACET_MEASURE, TN_MEASURE_ALLOCATED);
  g_auto(Summary) self = {kind};
  if ((self.view = new_view(&query, kind, error)) == NULL ||
      (self.index = tn_source_index_new(&query, error)) == NULL)
    return NULL;
  self.totals = kind <= MODULES ? tn_table_ref(self.view) : new_view(&query, MODULES, error);
  if (self.totals == NULL)
    return NULL;
  prepare_table(&self);
  add_rows(&self);
  return self.table;
}

TnTable *tn_vsperf_new_function_table(const TnQuery *query, GError **error) {
  return new_table(query, FUNCTIONS, error);
}

TnTable *tn_vsperf_new_module_table(const TnQuery *query, GError **error) {
  return new_table(query, MODULES, error);
}

TnTable *tn_vsperf_new_caller_table(const TnQuery *query, GError **error) {
  return new_table(query, CALLERS, error);
}

TnTable *tn_vsperf_new_tree_table(const TnQuery *query, GError **error) {
  return new_table(query, TREE, error);
}

TnTable *tn_vsperf_new_type_table(const TnQuery *query, GError **error) {
  return new_table(query, TYPES, error);
}
