/* VSPerfReport's summaries. Every row is kept as it is, as an event; call trees and caller/callee
 * summaries also become samples or calls. Times count only if their heading states a unit. */
#include <glib/gi18n.h>
#include <math.h>

#include "readers/clr-events/type-names.h"
#include "readers/text-reports/call-pairs.h"
#include "readers/text-reports/profile-table.h"
#include "store/event-log.h"
#include "store/event-tables.h"

typedef struct {
  const TnProfileTable *table;
  TnModel *model;
  int name, module, level, type, calls;
  int own, inclusive; /* samples, or times of a known unit */
  double unit_ns;     /* 0 for samples */
} Profile;

static int find(const Profile *self, const char *key) {
  return tn_keys_find(self->table->keys, key);
}

static void find_weights(Profile *self) {
  static const struct {
    const char *name;
    double ns;
  } units[] = {{"msec", 1e6}, {"ms", 1e6}, {"usec", 1e3}, {"us", 1e3}, {"sec", 1e9}, {"s", 1e9}};
  self->own = find(self, "exclusivesamples");
  self->inclusive = find(self, "inclusivesamples");
  for (gsize i = 0; self->own < 0 && i < G_N_ELEMENTS(units); i++) {
    g_autofree char *own = g_strconcat("elapsedexclusivetime", units[i].name, NULL);
    g_autofree char *inclusive = g_strconcat("elapsedinclusivetime", units[i].name, NULL);
    self->own = find(self, own);
    self->inclusive = find(self, inclusive);
    self->unit_ns = self->own >= 0 ? units[i].ns : 0;
  }
}

static guint64 get_count(const Profile *self, guint row, int column, double scale) {
  double value = tn_profile_table_get(self->table, row, column).number * scale;
  return value > 0 ? (guint64)llround(MIN(value, 1e15)) : 0;
}

static guint64 get_weight(const Profile *self, guint row, int column) {
  return get_count(self, row, column, MAX(self->unit_ns, 1));
}

/* "Shop.Cart.Add(int32)" has a class, a method and a signature; a C function has only a name. */
static TnFunctionId intern_function(const Profile *self, guint row) {
  g_autofree char *name = g_strdup(tn_profile_table_get(self->table, row, self->name).text);
  const char *file = tn_profile_table_get(self->table, row, self->module).text;
  g_autofree char *module = *file != '\0' ? tn_module_name_from_path(file) : NULL;
  char *arguments = strchr(name, '(');
  gboolean is_managed = arguments != NULL && memchr(name, '.', arguments - name) != NULL;
  g_autofree char *signature = is_managed ? g_strdup(arguments) : NULL;
  if (!is_managed)
    return tn_model_intern_function(self->model, NULL, name, NULL, module);
  *arguments = '\0';
  char *dot = strrchr(name, '.');
  dot -= dot > name && dot[-1] == '.';
  *dot = '\0';
  return tn_model_intern_function(self->model, name, dot + 1, signature, module);
}

static void add_fact(const Profile *self, TnFactKind kind, TnStackId stack, guint64 count,
                     guint64 amount) {
  if (count > 0 || amount > 0)
    tn_model_add_fact(self->model, kind, 0, tn_model_intern_site(self->model, 0, 0, stack), count,
                      amount);
}

static void add_weight(TnStackId stack, guint64 weight, gpointer data) {
  const Profile *self = data;
  if (self->unit_ns > 0)
    add_fact(self, TN_FACT_CALL, stack, 0, weight);
  else
    add_fact(self, TN_FACT_CPU_SAMPLE, stack, weight, 0);
}

static void add_calls(const Profile *self, guint row, TnStackId stack) {
  add_fact(self, TN_FACT_CALL, stack, get_count(self, row, self->calls, 1), 0);
}

/* Level 0 is the process. */
static gboolean add_tree(Profile *self, GError **error) {
  g_autoptr(GArray) path = g_array_new(FALSE, TRUE, sizeof(TnStackId));
  g_array_set_size(path, 1);
  for (guint row = 0; row < self->table->n_rows; row++) {
    guint64 level = get_count(self, row, self->level, 1);
    if (level > path->len)
      return tn_fail(error, TN_ERROR_DAMAGED,
                     _("Line %lu is at level %lu with no caller above it; a call tree's rows "
                       "must stay in their order"),
                     (gulong)g_array_index(self->table->lines, guint64, row), (gulong)level);
    g_array_set_size(path, level + 1);
    TnStackId *stack = &g_array_index(path, TnStackId, level);
    if (level > 0)
      *stack = tn_model_intern_stack(self->model, stack[-1], intern_function(self, row));
    add_weight(*stack, get_weight(self, row, self->own), self);
    add_calls(self, row, *stack);
  }
  return TRUE;
}

static gboolean has_type(const Profile *self, guint row, const char *word, const char *number) {
  g_autofree char *key = tn_text_dup_key(tn_profile_table_get(self->table, row, self->type).text);
  return g_ascii_strcasecmp(key, word) == 0 || g_str_equal(key, number);
}

static gboolean add_pairs(Profile *self, GError **error) {
  TnCallPairs *pairs = tn_call_pairs_new(self->model);
  int root_name = find(self, "rootfunctionname");
  guint row = 0, root_row = 0;
  for (TnFunctionId root = 0; row < self->table->n_rows; row++) {
    if (has_type(self, row, "Root", "0")) {
      root = intern_function(self, root_row = row);
      tn_call_pairs_add_function(pairs, root, get_weight(self, row, self->own));
      add_calls(self, row, tn_model_intern_stack(self->model, 0, root));
      continue;
    }
    gboolean is_caller = has_type(self, row, "Caller", "1");
    if (root == 0 || !(is_caller || has_type(self, row, "Callee", "2")) ||
        !g_str_equal(tn_profile_table_get(self->table, row, root_name).text,
                     tn_profile_table_get(self->table, root_row, root_name).text))
      break;
    if (is_caller)
      tn_call_pairs_add_call(pairs, intern_function(self, row), root,
                             get_weight(self, row, self->inclusive));
  }
  tn_call_pairs_visit_stacks(pairs, add_weight, self);
  tn_call_pairs_free(pairs);
  tn_model_note_loss(self->model, _("A caller/callee summary has no whole stacks. Figures for a "
                                    "function or a pair are its own; longer paths are inferred."));
  return row == self->table->n_rows ||
         tn_fail(error, TN_ERROR_DAMAGED,
                 _("Line %lu is not a Root row, or a Caller or Callee of the Root above it; the "
                   "rows must stay as they were written"),
                 (gulong)g_array_index(self->table->lines, guint64, row));
}

static gboolean add_facts(Profile *self, GError **error) {
  gboolean has_callers = self->level >= 0 || (self->type >= 0 && self->inclusive >= 0);
  if (!has_callers)
    self->own = -1;
  if (self->name < 0 || (self->own < 0 && self->calls < 0))
    return TRUE;
  if (self->calls >= 0 || self->unit_ns > 0)
    tn_model_declare(self->model, TN_CONTENTS_CALLS);
  if (self->own >= 0)
    tn_model_declare(self->model,
                     self->unit_ns > 0 ? TN_CONTENTS_CALL_TIMES : TN_CONTENTS_CPU_SAMPLES);
  if (self->level >= 0)
    return add_tree(self, error);
  if (self->type >= 0)
    return add_pairs(self, error);
  for (guint row = 0; row < self->table->n_rows; row++)
    add_calls(self, row, tn_model_intern_stack(self->model, 0, intern_function(self, row)));
  return TRUE;
}

static void keep_rows(const TnProfileTable *table, TnModel *model) {
  g_autoptr(GString) layout = g_string_new(NULL);
  for (guint column = 0; column < table->n_columns; column++)
    tn_layout_append(layout, table->headings[column], NULL,
                     table->is_numeric[column] ? "f64" : "s8");
  const TnEventKind kind = {0, TN_SUMMARY_PROVIDER, "Row", layout->str};
  TnEventLog *log = tn_event_log_new(tn_model_get_store(model), tn_model_get_process(model));
  g_autoptr(GByteArray) payload = g_byte_array_new();
  for (guint row = 0; row < table->n_rows; row++) {
    g_byte_array_set_size(payload, 0);
    for (guint column = 0; column < table->n_columns; column++) {
      TnProfileCell cell = tn_profile_table_get(table, row, (int)column);
      if (table->is_numeric[column])
        g_byte_array_append(payload, (const guint8 *)&cell.number, sizeof cell.number);
      else
        g_byte_array_append(payload, (const guint8 *)cell.text, strlen(cell.text) + 1);
    }
    tn_event_log_append(log, &kind, 0, 0, 0, payload->data, payload->len);
  }
  tn_event_log_free(log);
  tn_model_declare(model, TN_CONTENTS_SUMMARY_TABLE);
}

static TnModel *add_process(const Profile *self, TnSource *source) {
  const char *name = "";
  guint64 pid = 0;
  if (self->table->n_rows > 0) {
    int column = find(self, "processname");
    if (column < 0 && self->level >= 0 && get_count(self, 0, self->level, 1) == 0)
      column = self->name;
    name = tn_profile_table_get(self->table, 0, column).text;
    pid = get_count(self, 0, find(self, "processid"), 1);
  }
  g_autofree char *program = tn_module_name_from_path(*name != '\0' ? name : "Profile");
  return tn_source_add_process(source, pid != 0 ? (gint64)pid : TN_UNKNOWN, program);
}

static gboolean read_summary(TnSource *source, GError **error) {
  g_auto(TnProfileTable) table = {0};
  if (!tn_profile_table_read(&table, source, error))
    return FALSE;
  Profile self = {&table};
  self.name = find(&self, "functionname");
  self.module = find(&self, "modulename");
  self.level = find(&self, "level");
  self.type = find(&self, "type");
  self.calls = find(&self, "numberofcalls");
  find_weights(&self);
  self.model = add_process(&self, source);
  keep_rows(&table, self.model);
  return add_facts(&self, error);
}

const TnReader tn_reader_vsperf = {"VSPerfReport CSV", tn_profile_table_recognize, read_summary};
