#include "analysis/stacks/source-listing.h"

#include <glib/gi18n.h>

#include "analysis/counted-functions.h"
#include "analysis/source/source-text.h"
#include "analysis/stacks/figures.h"
#include "base/order.h"

#define USUAL_FUNCTIONS 10
#define MAX_FUNCTIONS 200
/* A PDB knows a function's statements, which its heading precedes. */
#define LINES_BEFORE 3
#define TAB_WIDTH 4

/* The columns after the line and the figures. */
enum { TEXT, FUNCTION, PATH, N_OTHERS };

typedef struct {
  const TnProfile *profile;
  TnFigures figures;
  TnSourceIndex *index;
  const char *folders[4];
  GHashTable *keys;  /* from a function's name to its key plus one */
  GHashTable *files; /* from a path to its lines, or NULL */
  guint8 *shown;     /* by place */
  gboolean has_overloads;
  TnTable *table;
} Listing;

static void free_lines(gpointer lines) {
  if (lines != NULL)
    g_ptr_array_unref(lines);
}

static const GPtrArray *get_lines(Listing *self, const TnSourcePlace *place) {
  if (!g_hash_table_contains(self->files, place->path))
    g_hash_table_insert(self->files, (char *)place->path,
                        tn_source_text_read(place, self->folders, self->table));
  return g_hash_table_lookup(self->files, place->path);
}

static char *expand_tabs(const char *line) {
  GString *text = g_string_new(NULL);
  for (guint column = 0; *line != '\0'; line = g_utf8_next_char(line)) {
    do
      g_string_append_unichar(text, *line == '\t' ? ' ' : g_utf8_get_char(line));
    while (++column % TAB_WIDTH != 0 && *line == '\t');
  }
  return g_string_free(text, FALSE);
}

/* With the figures of `function`, unless that is NULL. */
static void add_row(Listing *self, const char *path, gint64 line, const char *text,
                    const char *function) {
  TnCell cells[1 + TN_MAX_FIGURE_CELLS + N_OTHERS] = {{.integer = line}};
  TnCell *others = cells + 1 + self->figures.n_cells;
  for (TnCell *cell = cells + 1; cell < others; cell++)
    cell->integer = TN_UNKNOWN;
  if (function != NULL)
    tn_figures_fill_group(
        &self->figures, GPOINTER_TO_UINT(g_hash_table_lookup(self->keys, function)) - 1, cells + 1);
  g_autofree char *spaced = text != NULL ? expand_tabs(text) : NULL;
  others[TEXT].text = spaced;
  others[FUNCTION].text = function;
  others[PATH].text = path;
  tn_table_add_row(self->table, cells);
}

static const TnSourcePlace *get_place(const Listing *self, guint index) {
  return &g_array_index(self->index->places, TnSourcePlace, index);
}

/* Overloads share their figures, which stand at the first. */
static gboolean has_figures(Listing *self, const TnSourcePlace *place) {
  if (!g_hash_table_contains(self->keys, place->function))
    return FALSE;
  const TnSourcePlace *first = tn_source_index_find(self->index, place->function);
  self->has_overloads |= first->path != place->path || first->first_line != place->first_line;
  return first == place;
}

static void add_text(Listing *self, const TnSourcePlace *file, guint *next_line, guint end_line) {
  const GPtrArray *lines = get_lines(self, file);
  for (; lines != NULL && *next_line < end_line && *next_line <= lines->len; ++*next_line)
    add_row(self, file->path, *next_line, lines->pdata[*next_line - 1], NULL);
}

/* The lines up to `last_line`, and the functions that start in them from `index` on. A line on
 * which several start has a row for each. */
static void add_excerpt(Listing *self, guint index, guint line, guint last_line) {
  const TnSourcePlace *file = get_place(self, index);
  const GPtrArray *lines = get_lines(self, file);
  if (lines != NULL) {
    g_autofree char *heading = g_strconcat("── ", file->path, NULL);
    add_row(self, file->path, TN_UNKNOWN, heading, NULL);
  }
  for (; index < self->index->places->len; index++) {
    const TnSourcePlace *place = get_place(self, index);
    if (place->path != file->path || place->first_line > last_line)
      break;
    self->shown[index] = TRUE;
    if (!has_figures(self, place))
      continue;
    add_text(self, file, &line, place->first_line);
    gboolean has_text = lines != NULL && line == place->first_line && line <= lines->len;
    g_autofree char *name = g_strconcat(lines != NULL ? "    ↳ " : "", place->function, NULL);
    add_row(self, file->path, place->first_line, has_text ? lines->pdata[line++ - 1] : name,
            place->function);
  }
  add_text(self, file, &line, last_line + 1);
}

/* "" if there is no such line. */
static char *dup_bare_line(const GPtrArray *lines, guint line) {
  gboolean exists = lines != NULL && line >= 1 && line <= lines->len;
  return g_strstrip(g_strdup(exists ? lines->pdata[line - 1] : ""));
}

/* Back to a blank line, the end of the function before, or the start of the class. */
static guint find_heading(const GPtrArray *lines, guint first_line) {
  guint line = first_line;
  for (; line + LINES_BEFORE > first_line; line--) {
    g_autofree char *before = dup_bare_line(lines, line - 1);
    if (*before == '\0' || g_str_has_suffix(before, "}") || g_str_has_suffix(before, ";") ||
        (line < first_line && g_str_has_suffix(before, "{")))
      break;
  }
  return line;
}

/* Optimized code has no statement at its closing brace. */
static guint find_end(const GPtrArray *lines, guint last_line) {
  g_autofree char *last = dup_bare_line(lines, last_line);
  g_autofree char *next = dup_bare_line(lines, last_line + 1);
  return last_line + (*last != '}' && *next == '}');
}

static void add_function(Listing *self, const TnSourcePlace *first, gboolean whole_file) {
  guint index = first - get_place(self, 0);
  if (whole_file) {
    while (index > 0 && get_place(self, index - 1)->path == first->path)
      index--;
    add_excerpt(self, index, 1, G_MAXINT);
    return;
  }
  for (; index < self->index->places->len; index++) {
    const TnSourcePlace *place = get_place(self, index);
    if (place->function != first->function || self->shown[index])
      continue;
    const GPtrArray *lines = get_lines(self, place);
    add_excerpt(self, index, find_heading(lines, place->first_line),
                find_end(lines, place->last_line));
  }
}

static int compare_weights(gconstpointer a, gconstpointer b, gpointer figures) {
  gint64 one = tn_figures_get_own_weight(figures, *(const guint32 *)a);
  gint64 other = tn_figures_get_own_weight(figures, *(const guint32 *)b);
  return TN_COMPARE(other, one);
}

/* Heaviest first. */
static GArray *list_functions(Listing *self) {
  GArray *keys = g_array_new(FALSE, FALSE, sizeof(guint32));
  for (guint32 key = 0; key < self->profile->labels->len; key++) {
    const TnLabel *label = tn_profile_get_label(self->profile, key);
    if (label->kind == TN_LABEL_FUNCTION) {
      g_array_append_val(keys, key);
      g_hash_table_insert(self->keys, (char *)label->name, GUINT_TO_POINTER(key + 1));
    }
  }
  g_array_sort_with_data(keys, compare_weights, &self->figures);
  return keys;
}

static void add_functions(Listing *self, const TnSelection *selection, gboolean whole_file) {
  g_autoptr(GArray) keys = list_functions(self);
  gboolean chosen = tn_selection_has(selection, TN_FACET_FUNCTION);
  guint room = whole_file ? 1 : chosen ? MAX_FUNCTIONS : USUAL_FUNCTIONS;
  for (guint i = 0; i < keys->len && room > 0; i++) {
    const TnLabel *label = tn_profile_get_label(self->profile, g_array_index(keys, guint32, i));
    TnFunction function = {label->name, .module = label->module};
    if (chosen && !tn_selection_matches_function(selection, &function))
      continue;
    const TnSourcePlace *place = tn_source_index_find(self->index, label->name);
    if (place != NULL)
      add_function(self, place, whole_file);
    else if (chosen || !tn_is_framework(label->name, label->module))
      tn_source_index_explain(self->index, label->module, self->table);
    room -= place != NULL;
  }
  if (tn_table_get_n_rows(self->table) > 0)
    tn_table_add_note(self->table,
                      _("Figures are of whole functions, and stand at their first statement."));
  if (self->has_overloads)
    tn_table_add_note(self->table, _("Overloads count as one function, shown at the first."));
  if (!chosen && tn_table_get_n_rows(self->table) > 0)
    tn_table_add_note(self->table, "%s",
                      whole_file ? _("No function is selected, so this is the busiest one's file.")
                                 : _("No function is selected, so these are the busiest ones."));
}

static void prepare_table(Listing *self) {
  const TnColumn others[N_OTHERS] = {
      [TEXT] = {"text", N_("Source"), TN_CELL_TEXT, TN_COLUMN_CODE},
      [FUNCTION] = {"function", N_("Function"), TN_CELL_TEXT, TN_COLUMN_DETAIL, TN_FACET_FUNCTION},
      [PATH] = {"file", N_("File"), TN_CELL_TEXT, TN_COLUMN_DETAIL},
  };
  g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(TnColumn));
  g_array_append_val(columns, ((TnColumn){"line", N_("Line"), TN_CELL_ID}));
  tn_figures_init(&self->figures, self->profile, TN_FIGURES_BRIEF, columns);
  g_array_append_vals(columns, others, N_OTHERS);
  for (guint i = 0; i < columns->len; i++)
    g_array_index(columns, TnColumn, i).flags |= TN_COLUMN_SPARSE;
  self->table = tn_profile_new_table(self->profile, columns);
  g_autofree guint32 *keys = tn_path_tree_dup_keys(self->profile->tree);
  tn_figures_sum(&self->figures, keys, self->profile->labels->len);
}

TnTable *tn_source_listing_new_table(const TnQuery *query, gboolean whole_file, const char *folder,
                                     GError **error) {
  g_autoptr(TnSourceIndex) index = tn_source_index_new(query, error);
  if (index == NULL)
    return NULL;
  /* The selected functions say what to show. Their neighbors keep their whole figures. */
  g_autoptr(TnSelection) wider = tn_selection_copy(query->selection);
  tn_selection_unset(wider, TN_FACET_FUNCTION);
  TnProfileSpec spec = {tn_query_get_measure_time_first(query), TN_LABEL_FUNCTION,
                        .companions = TRUE};
  g_autoptr(TnProfile) profile =
      tn_profile_new(&(TnQuery){query->recording, NULL, wider, query->cancellable}, &spec, error);
  if (profile == NULL)
    return NULL;
  g_autofree char *beside = g_path_get_dirname(tn_recording_get_path(query->recording));
  g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) files = g_hash_table_new_full(NULL, NULL, NULL, free_lines);
  g_autofree guint8 *shown = g_malloc0(index->places->len + 1);
  Listing listing = {profile,      .index = index, .folders = {".", beside, folder},
                     .keys = keys, .files = files, .shown = shown};
  prepare_table(&listing);
  add_functions(&listing, query->selection, whole_file);
  if (index->places->len == 0)
    tn_table_add_note(listing.table, _("Lines come from portable PDBs, when Tenure itself records "
                                       "the program."));
  tn_figures_clear(&listing.figures);
  return listing.table;
}
