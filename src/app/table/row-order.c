#include "app/table/row-order.h"

#include <math.h>

#include "app/base/widgets.h"

enum { MAX_ROWS_ALL_OPEN = 40, MAX_LEVELS_OPEN = 24 };

/* TN_NO_ROW wraps to slot 0, that of the roots. */
static guint get_slot(guint parent) {
  return parent + 1;
}

static guint get_parent(const TnTable *table, guint row) {
  return tn_table_is_tree(table) ? tn_table_get_parent(table, row) : TN_NO_ROW;
}

/* By stack: whether a function anywhere on it holds `text`. NULL if the names cannot be read. */
static GByteArray *match_stacks(const TnTable *table, const char *text) {
  TnRecording *recording = tn_table_get_recording(table);
  const TnNames *names = recording != NULL ? tn_recording_get_names(recording, NULL) : NULL;
  if (names == NULL)
    return NULL;
  g_autofree guint8 *functions = g_malloc0(names->n_functions);
  for (guint32 id = 0; id < names->n_functions; id++)
    functions[id] = tn_text_find(names->functions[id].name, text) != NULL;
  guint8 *stacks = g_malloc0(names->n_frames);
  for (guint32 id = 1; id < names->n_frames; id++)
    stacks[id] = functions[names->frames[id].function] || stacks[names->frames[id].parent];
  return g_byte_array_new_take(stacks, names->n_frames);
}

static gboolean cell_matches(const TnTable *table, guint row, guint column, const char *text,
                             const GByteArray *stacks) {
  const TnCell *cell = &tn_table_get_row(table, row)[column];
  /* Keywords are matched as they are shown, like the other formatted cells. */
  gboolean is_keyword = (tn_table_get_column(table, column)->flags & TN_COLUMN_KEYWORD) != 0;
  switch (is_keyword ? TN_CELL_TEXTS : tn_table_get_column(table, column)->kind) {
  case TN_CELL_TEXT:
  case TN_CELL_DYNAMIC:
    return tn_text_find(cell->text, text) != NULL;
  case TN_CELL_STACK:
    return stacks != NULL && (guint64)cell->integer < stacks->len && stacks->data[cell->integer];
  case TN_CELL_TEXTS:
  case TN_CELL_TABLE:
  case TN_CELL_ID:
  case TN_CELL_ADDRESS: {
    g_autofree char *formatted = tn_table_format_cell(table, row, column);
    return tn_text_find(formatted, text) != NULL;
  }
  default:
    return FALSE;
  }
}

/* By row: whether it holds `text` or lies above one that does. Opens those above. */
static guint8 *find_rows(TnRowOrder *self, const char *text, GCancellable *cancellable) {
  const TnTable *table = self->table;
  guint n_rows = tn_table_get_n_rows(table);
  guint8 *kept = g_malloc0(n_rows + 1);
  for (guint column = 0; column < tn_table_get_n_columns(table); column++) {
    const TnColumn *info = tn_table_get_column(table, column);
    if (info->flags & TN_COLUMN_HIDDEN)
      continue;
    g_autoptr(GByteArray) stacks = info->kind == TN_CELL_STACK ? match_stacks(table, text) : NULL;
    for (guint row = 0; row < n_rows && !g_cancellable_is_cancelled(cancellable); row++)
      if (!kept[row] && cell_matches(table, row, column, text, stacks)) {
        kept[row] = TRUE;
        self->n_matches++;
      }
  }
  for (guint row = n_rows; row-- > 0;) {
    guint parent = get_parent(table, row);
    if (kept[row] && parent != TN_NO_ROW)
      kept[parent] = self->expanded[parent] = TRUE;
  }
  return kept;
}

static void group_by_parent(TnRowOrder *self, const guint8 *kept) {
  guint n_rows = tn_table_get_n_rows(self->table);
  for (guint row = 0; row < n_rows; row++) {
    guint parent = get_parent(self->table, row);
    self->depths[row] = parent == TN_NO_ROW ? 0 : self->depths[parent] + 1;
    self->starts[get_slot(parent)] += kept == NULL || kept[row];
  }
  for (guint slot = 1; slot < n_rows + 2; slot++)
    self->starts[slot] += self->starts[slot - 1];
  for (guint row = n_rows; row-- > 0;)
    if (kept == NULL || kept[row])
      self->children[--self->starts[get_slot(get_parent(self->table, row))]] = row;
}

typedef struct {
  const TnTable *table;
  const TnRowSort *sort;
  GCancellable *cancellable;
} Comparison;

static int compare_rows(gconstpointer a, gconstpointer b, gpointer data) {
  const Comparison *by = data;
  if (g_cancellable_is_cancelled(by->cancellable))
    return 0;
  guint first = *(const guint *)(by->sort->descending ? b : a);
  guint second = *(const guint *)(by->sort->descending ? a : b);
  return tn_table_compare_rows(by->table, by->sort->column, first, second);
}

static void sort_siblings(TnRowOrder *self, const TnRowSort *sort, GCancellable *cancellable) {
  Comparison by = {self->table, sort, cancellable};
  for (guint slot = 0; slot <= tn_table_get_n_rows(self->table); slot++) {
    guint count = self->starts[slot + 1] - self->starts[slot];
    if (count > 1)
      g_qsort_with_data(self->children + self->starts[slot], count, sizeof(guint), compare_rows,
                        &by);
  }
}

static double get_raw_weight(const TnRowOrder *self, guint row) {
  const TnCell *cell = &tn_table_get_row(self->table, row)[self->weight_column];
  TnCellKind kind = tn_table_get_column(self->table, self->weight_column)->kind;
  if (kind == TN_CELL_REAL || kind == TN_CELL_SHARE)
    return isfinite(cell->real) ? cell->real : 0;
  return cell->integer == TN_UNKNOWN ? 0 : cell->integer;
}

static void find_weights(TnRowOrder *self) {
  self->weight_column = tn_table_find_weight_column(self->table);
  for (guint row = 0; self->weight_column >= 0 && row < tn_table_get_n_rows(self->table); row++)
    self->max_weight = fmax(self->max_weight, fabs(get_raw_weight(self, row)));
}

double tn_row_order_get_weight(const TnRowOrder *self, guint row) {
  return self->max_weight > 0 ? get_raw_weight(self, row) / self->max_weight : 0;
}

gboolean tn_row_order_has_children(const TnRowOrder *self, guint row) {
  return self->starts[get_slot(row) + 1] > self->starts[get_slot(row)];
}

gboolean tn_row_order_is_hot(const TnRowOrder *self, guint row) {
  return self->hot_column >= 0 && tn_table_get_row(self->table, row)[self->hot_column].integer > 0;
}

/* A small tree opens whole, and a large one along its hot path, or else its first rows. */
static void open_first_rows(TnRowOrder *self) {
  guint n_rows = tn_table_get_n_rows(self->table);
  if (n_rows <= MAX_ROWS_ALL_OPEN)
    memset(self->expanded, TRUE, n_rows);
  if (self->hot_column >= 0) {
    for (guint row = 0; row < n_rows; row++)
      self->expanded[row] |= tn_row_order_is_hot(self, row);
    return;
  }
  guint row = TN_NO_ROW;
  for (int level = 0; level < MAX_LEVELS_OPEN && tn_row_order_has_children(self, row); level++) {
    row = self->children[self->starts[get_slot(row)]];
    self->expanded[row] = TRUE;
  }
}

/* The rows that show below `top`, depth first. */
static GArray *list_below(const TnRowOrder *self, guint top) {
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(guint));
  g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(guint));
  for (guint row = top;;) {
    guint slot = get_slot(row);
    if (row == top || self->expanded[row])
      for (guint i = self->starts[slot + 1]; i > self->starts[slot]; i--)
        g_array_append_val(pending, self->children[i - 1]);
    if (pending->len == 0)
      return rows;
    row = g_array_index(pending, guint, pending->len - 1);
    g_array_set_size(pending, pending->len - 1);
    g_array_append_val(rows, row);
  }
}

TnRowOrder *tn_row_order_new(TnTable *table, const TnRowSort *sort, GCancellable *cancellable) {
  TnRowOrder *self = g_atomic_rc_box_new0(TnRowOrder);
  guint n_rows = tn_table_get_n_rows(table);
  self->table = tn_table_ref(table);
  self->hot_column = tn_table_find_column(table, "hot_path");
  self->depths = g_new(guint, n_rows);
  self->children = g_new(guint, n_rows);
  self->starts = g_new0(guint, n_rows + 2);
  self->expanded = g_malloc0(n_rows + 1);
  g_autofree guint8 *kept = sort->find != NULL ? find_rows(self, sort->find, cancellable) : NULL;
  group_by_parent(self, kept);
  if (sort->column >= 0)
    sort_siblings(self, sort, cancellable);
  if (kept == NULL)
    open_first_rows(self);
  find_weights(self);
  self->shown = list_below(self, TN_NO_ROW);
  return self;
}

guint tn_row_order_toggle(TnRowOrder *self, guint position) {
  guint row = g_array_index(self->shown, guint, position);
  g_autoptr(GArray) below = list_below(self, row);
  self->expanded[row] = !self->expanded[row];
  if (self->expanded[row])
    g_array_insert_vals(self->shown, position + 1, below->data, below->len);
  else
    g_array_remove_range(self->shown, position + 1, below->len);
  return below->len;
}

TnRowOrder *tn_row_order_ref(TnRowOrder *self) {
  return g_atomic_rc_box_acquire(self);
}

static void clear(gpointer data) {
  TnRowOrder *self = data;
  tn_table_unref(self->table);
  g_array_unref(self->shown);
  g_free(self->depths);
  g_free(self->children);
  g_free(self->starts);
  g_free(self->expanded);
}

void tn_row_order_unref(TnRowOrder *self) {
  g_atomic_rc_box_release_full(self, clear);
}
