#include "analysis/table.h"

#include "base/order.h"

#include <glib/gi18n.h>
#include <math.h>

struct TnTable {
  TnRecording *recording;
  TnColumn *columns;
  guint n_columns;
  guint n_rows;
  guint capacity;
  TnCell *cells;
  guint *parents; /* NULL unless it is a tree */
  GStringChunk *texts;
  GPtrArray *lists;
  GPtrArray *tables;
  GPtrArray *notes;
  TnSelection *common_link;
  GData *data;
  gboolean record;
  gboolean estimated;
};

TnTable *tn_table_new(TnRecording *recording, const TnColumn *columns, guint n_columns) {
  TnTable *self = g_atomic_rc_box_new0(TnTable);
  self->recording = recording != NULL ? tn_recording_ref(recording) : NULL;
  self->texts = g_string_chunk_new(4096);
  self->columns = g_new(TnColumn, n_columns);
  self->n_columns = n_columns;
  for (guint i = 0; i < n_columns; i++) {
    self->columns[i] = columns[i];
    self->columns[i].key = g_string_chunk_insert(self->texts, columns[i].key);
    self->columns[i].title =
        g_string_chunk_insert(self->texts, columns[i].title ? columns[i].title : columns[i].key);
  }
  self->lists = g_ptr_array_new_with_free_func(g_free);
  self->tables = g_ptr_array_new_with_free_func((GDestroyNotify)tn_table_unref);
  self->notes = g_ptr_array_new_with_free_func(g_free);
  self->common_link = tn_selection_new();
  return self;
}

TnTable *tn_table_ref(TnTable *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear_table(gpointer data) {
  TnTable *self = data;
  g_datalist_clear(&self->data);
  tn_selection_free(self->common_link);
  g_ptr_array_unref(self->notes);
  g_ptr_array_unref(self->tables);
  g_ptr_array_unref(self->lists);
  g_string_chunk_free(self->texts);
  g_free(self->parents);
  g_free(self->cells);
  g_free(self->columns);
  g_clear_pointer(&self->recording, tn_recording_unref);
}

void tn_table_unref(TnTable *self) {
  g_atomic_rc_box_release_full(self, clear_table);
}

static TnCell keep_cell(TnTable *self, TnCellKind kind, TnCell cell) {
  if ((kind == TN_CELL_TEXT || kind == TN_CELL_DYNAMIC) && cell.text != NULL) {
    cell.text = g_string_chunk_insert_const(self->texts, cell.text);
  } else if (kind == TN_CELL_TEXTS && cell.texts != NULL) {
    guint length = g_strv_length((char **)cell.texts);
    const char **copy = g_new0(const char *, length + 1);
    for (guint i = 0; i < length; i++)
      copy[i] = g_string_chunk_insert_const(self->texts, cell.texts[i]);
    g_ptr_array_add(self->lists, copy);
    cell.texts = copy;
  } else if (kind == TN_CELL_TABLE && cell.table != NULL) {
    g_ptr_array_add(self->tables, cell.table);
  }
  return cell;
}

guint tn_table_add_row(TnTable *self, const TnCell *cells) {
  if (self->n_rows == self->capacity) {
    self->capacity = MAX(self->capacity * 2, 4);
    self->cells = g_realloc_n(self->cells, self->capacity, self->n_columns * sizeof *cells);
    if (self->parents != NULL)
      self->parents = g_renew(guint, self->parents, self->capacity);
  }
  TnCell *row = self->cells + (gsize)self->n_rows * self->n_columns;
  for (guint i = 0; i < self->n_columns; i++)
    row[i] = keep_cell(self, self->columns[i].kind, cells[i]);
  if (self->parents != NULL)
    self->parents[self->n_rows] = TN_NO_ROW;
  return self->n_rows++;
}

guint tn_table_add_child(TnTable *self, guint parent, const TnCell *cells) {
  g_assert(parent == TN_NO_ROW || parent < self->n_rows);
  guint row = tn_table_add_row(self, cells);
  if (self->parents == NULL) {
    self->parents = g_new(guint, self->capacity);
    memset(self->parents, 0xff, self->capacity * sizeof *self->parents);
  }
  self->parents[row] = parent;
  return row;
}

void tn_table_set_column_flags(TnTable *self, guint column, TnColumnFlags flags) {
  self->columns[column].flags = flags;
}

void tn_table_set_record(TnTable *self) {
  self->record = TRUE;
}

void tn_table_set_estimated(TnTable *self) {
  self->estimated = TRUE;
}

void tn_table_add_note(TnTable *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_ptr_array_add(self->notes, g_strdup_vprintf(format, arguments));
  va_end(arguments);
}

TnSelection *tn_table_get_common_link(TnTable *self) {
  return self->common_link;
}

void tn_table_set_data(TnTable *self, const char *key, gpointer data, GDestroyNotify destroy) {
  g_datalist_set_data_full(&self->data, key, data, destroy);
}

gpointer tn_table_get_data(const TnTable *self, const char *key) {
  return g_datalist_get_data((GData **)&self->data, key);
}

typedef struct {
  const TnTable *table;
  guint column;
  int direction;
} Order;

static int compare_in_order(gconstpointer row, gconstpointer other, gpointer data) {
  const Order *order = data;
  return order->direction * tn_table_compare_rows(order->table, order->column, *(const guint *)row,
                                                  *(const guint *)other);
}

static int compare_magnitudes(gconstpointer row, gconstpointer other, gpointer data) {
  const Order *order = data;
  double a = (double)tn_table_get_row(order->table, *(const guint *)row)[order->column].integer;
  double b = (double)tn_table_get_row(order->table, *(const guint *)other)[order->column].integer;
  return fabs(a) != fabs(b) ? TN_COMPARE(fabs(b), fabs(a)) : TN_COMPARE(b, a);
}

static void sort_rows(TnTable *self, GCompareDataFunc compare, Order *order) {
  g_return_if_fail(self->parents == NULL);
  g_autoptr(GArray) rows = g_array_sized_new(FALSE, FALSE, sizeof(guint), self->n_rows);
  for (guint row = 0; row < self->n_rows; row++)
    g_array_append_val(rows, row);
  g_array_sort_with_data(rows, compare, order);
  gsize row_bytes = self->n_columns * sizeof(TnCell);
  TnCell *sorted = g_malloc_n(self->n_rows, row_bytes);
  for (gsize row = 0; row < self->n_rows; row++)
    memcpy(sorted + row * self->n_columns, tn_table_get_row(self, g_array_index(rows, guint, row)),
           row_bytes);
  g_free(self->cells);
  self->cells = sorted;
  self->capacity = self->n_rows;
}

void tn_table_sort(TnTable *self, guint column, gboolean descending) {
  sort_rows(self, compare_in_order, &(Order){self, column, descending ? -1 : 1});
}

void tn_table_sort_by_magnitude(TnTable *self, guint column) {
  sort_rows(self, compare_magnitudes, &(Order){self, column});
}

TnRecording *tn_table_get_recording(const TnTable *self) {
  return self->recording;
}

guint tn_table_get_n_rows(const TnTable *self) {
  return self->n_rows;
}

guint tn_table_get_n_columns(const TnTable *self) {
  return self->n_columns;
}

const TnColumn *tn_table_get_column(const TnTable *self, guint column) {
  return &self->columns[column];
}

int tn_table_find_column(const TnTable *self, const char *key) {
  for (guint i = 0; i < self->n_columns; i++)
    if (g_str_equal(self->columns[i].key, key))
      return (int)i;
  return -1;
}

int tn_table_find_text_column(const TnTable *self) {
  for (guint i = 0; i < tn_table_get_n_columns(self); i++)
    if (tn_table_get_column(self, i)->kind == TN_CELL_TEXT)
      return (int)i;
  return -1;
}

int tn_table_find_weight_column(const TnTable *self) {
  for (guint i = 0; i < tn_table_get_n_columns(self); i++)
    if (tn_table_get_column(self, i)->flags & TN_COLUMN_WEIGHT)
      return (int)i;
  return -1;
}

const TnCell *tn_table_get_row(const TnTable *self, guint row) {
  return self->cells + (gsize)row * self->n_columns;
}

gboolean tn_table_is_tree(const TnTable *self) {
  return self->parents != NULL;
}

guint tn_table_get_parent(const TnTable *self, guint row) {
  return self->parents != NULL ? self->parents[row] : TN_NO_ROW;
}

gboolean tn_table_is_record(const TnTable *self) {
  return self->record;
}

gboolean tn_table_is_estimated(const TnTable *self) {
  return self->estimated;
}

GStrv tn_table_dup_notes(const TnTable *self) {
  g_autoptr(GStrvBuilder) notes = g_strv_builder_new();
  if (self->estimated)
    g_strv_builder_add(notes, _("Figures marked ~ are estimates from samples."));
  const char **losses =
      self->recording != NULL ? tn_recording_get_outline(self->recording)->losses : NULL;
  for (; losses != NULL && *losses != NULL; losses++) {
    g_autofree char *note = g_strdup_printf(_("Incomplete: %s"), *losses);
    g_strv_builder_add(notes, note);
  }
  for (guint i = 0; i < self->notes->len; i++)
    g_strv_builder_add(notes, self->notes->pdata[i]);
  return g_strv_builder_end(notes);
}

gboolean tn_cell_is_unknown(TnCell cell, TnCellKind kind) {
  switch (kind) {
  case TN_CELL_TEXT:
  case TN_CELL_DYNAMIC:
  case TN_CELL_TEXTS:
  case TN_CELL_TABLE:
    return cell.text == NULL;
  case TN_CELL_REAL:
  case TN_CELL_SHARE:
    return !isfinite(cell.real);
  case TN_CELL_GENERATION:
    return cell.integer < 0 || cell.integer >= TN_GENERATION_UNKNOWN;
  default:
    return cell.integer == TN_UNKNOWN;
  }
}

TnSelection *tn_table_dup_link(const TnTable *self, guint row) {
  TnSelection *own = tn_selection_new();
  for (guint i = 0; i < self->n_columns; i++) {
    const TnColumn *column = &self->columns[i];
    TnCell cell = tn_table_get_row(self, row)[i];
    if (column->facet == TN_FACET_NONE || (column->flags & TN_COLUMN_UNLINKED) ||
        tn_cell_is_unknown(cell, column->kind))
      continue;
    if (column->kind == TN_CELL_TEXTS)
      for (const char *const *text = cell.texts; *text != NULL; text++)
        tn_selection_add_pattern(own, column->facet, *text);
    else if (column->kind == TN_CELL_TEXT)
      tn_selection_add_pattern(own, column->facet, cell.text);
    else
      tn_selection_set(own, column->facet, cell.integer);
  }
  TnSelection *link = tn_selection_copy(self->common_link);
  tn_selection_merge(link, own);
  tn_selection_free(own);
  return link;
}

static int compare_items(const TnTable *self, guint column, guint row, guint other_row) {
  g_auto(GStrv) items = tn_table_dup_cell_items(self, row, column);
  g_auto(GStrv) others = tn_table_dup_cell_items(self, other_row, column);
  guint i = 0;
  while (items[i] != NULL && g_strcmp0(items[i], others[i]) == 0)
    i++;
  return g_strcmp0(items[i], others[i]);
}

static int compare_stacks(const TnNames *names, guint64 stack, guint64 other) {
  while (names != NULL && stack != other && MIN(stack, other) != 0 &&
         MAX(stack, other) < names->n_frames) {
    int order = strcmp(tn_names_get_function(names, stack)->name,
                       tn_names_get_function(names, other)->name);
    if (order != 0)
      return order;
    stack = names->frames[stack].parent;
    other = names->frames[other].parent;
  }
  return TN_COMPARE(stack, other);
}

int tn_table_compare_rows(const TnTable *self, guint column, guint row, guint other_row) {
  TnCellKind kind = self->columns[column].kind;
  TnCell a = tn_table_get_row(self, row)[column], b = tn_table_get_row(self, other_row)[column];
  if (tn_cell_is_unknown(a, kind) || tn_cell_is_unknown(b, kind))
    return tn_cell_is_unknown(b, kind) - tn_cell_is_unknown(a, kind);
  switch (kind) {
  case TN_CELL_TEXT:
  case TN_CELL_DYNAMIC:
    return CLAMP(g_ascii_strcasecmp(a.text, b.text), -1, 1);
  case TN_CELL_REAL:
  case TN_CELL_SHARE:
    return TN_COMPARE(a.real, b.real);
  case TN_CELL_STACK:
    return compare_stacks(tn_recording_get_names(self->recording, NULL), a.integer, b.integer);
  case TN_CELL_TEXTS:
  case TN_CELL_TABLE:
    return compare_items(self, column, row, other_row);
  default:
    return TN_COMPARE(a.integer, b.integer);
  }
}
