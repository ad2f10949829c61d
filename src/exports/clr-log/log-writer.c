#include "exports/clr-log/log-writer.h"

#include "base/time-units.h"
#include "exports/clr-log/log-spelling.h"
#include "exports/export.h"

#define FLUSH_BYTES ((gsize)256 << 10)
#define MAX_FIELD_BYTES 24

struct TnLogWriter {
  GOutputStream *out;
  GCancellable *cancellable;
  GError *error;
  char *buffer;
  gsize length;
  const TnOutline *outline;
  const TnNames *names;
  GHashTable *modules; /* name to id, plus one */
  guint32 *depths;     /* by stack */
  guint64 *site_stacks;
  guint64 n_stacks;
  gint64 time_ms;
};

static void flush(TnLogWriter *self) {
  if (self->error == NULL)
    tn_export_write(self->out, self->buffer, self->length, self->cancellable, &self->error);
  self->length = 0;
}

/* Room for one field. */
static inline char *reserve(TnLogWriter *self) {
  if (G_UNLIKELY(self->length >= FLUSH_BYTES))
    flush(self);
  return self->buffer + self->length;
}

static void put_char(TnLogWriter *self, char c) {
  *reserve(self) = c;
  self->length++;
}

static void put(TnLogWriter *self, const char *text) {
  for (; *text != '\0'; text++)
    put_char(self, *text);
}

static inline void put_number(TnLogWriter *self, guint64 value, guint base) {
  char digits[2 * MAX_FIELD_BYTES], *end = digits + MAX_FIELD_BYTES, *at = end;
  do
    *--at = "0123456789abcdef"[value % base];
  while ((value /= base) != 0);
  if (base == 16) {
    *--at = 'x';
    *--at = '0';
  }
  *--at = ' ';
  memcpy(reserve(self), at, MAX_FIELD_BYTES);
  self->length += end - at;
}

void tn_log_writer_add(TnLogWriter *self, const char *fields, const guint64 *values) {
  for (; *fields != '\0'; fields++, values++) {
    if (*fields == 'x')
      put_number(self, *values, 16);
    else if (*values == TN_LOG_MISSING)
      put(self, " -1");
    else
      put_number(self, *values, 10);
  }
}

void tn_log_writer_line(TnLogWriter *self, char letter, const char *fields, const guint64 *values) {
  memcpy(reserve(self), (char[]){'\r', '\n', letter}, 3);
  self->length += 3;
  tn_log_writer_add(self, fields, values);
}

void tn_log_writer_add_text(TnLogWriter *self, const char *text) {
  put_char(self, ' ');
  for (; *text != '\0'; text++)
    put_char(self, g_ascii_iscntrl(*text) ? ' ' : *text);
}

static void put_utf16_unit(TnLogWriter *self, gunichar unit) {
  self->length += g_snprintf(reserve(self), MAX_FIELD_BYTES, "\\u%04x", unit);
}

/* Escapes what is not printable ASCII, a space at either end, and `special`. */
static void put_escaped(TnLogWriter *self, const char *text, gsize length, const char *special) {
  g_autofree char *valid = g_utf8_make_valid(text, length);
  for (const char *at = valid; *at != '\0'; at = g_utf8_next_char(at)) {
    gunichar c = g_utf8_get_char(at);
    if (c > 0xffff) {
      put_utf16_unit(self, 0xd800 + ((c - 0x10000) >> 10));
      put_utf16_unit(self, 0xdc00 + (c & 0x3ff));
    } else if (c < ' ' || c > '~' || c == '\\' || strchr(special, (int)c) != NULL ||
               (c == ' ' && (at == valid || at[1] == '\0'))) {
      put_utf16_unit(self, c);
    } else {
      put_char(self, *at);
    }
  }
}

void tn_log_writer_extension(TnLogWriter *self, TnLogExtension kind, const gint64 *figures,
                             guint n_figures, const char *text) {
  tn_log_writer_line(self, TN_LOG_EXTENSION_LETTER, "", NULL);
  put(self, " " TN_LOG_EXTENSION_WORD);
  put_number(self, kind, 10);
  for (guint i = 0; i < n_figures; i++)
    tn_log_writer_add(self, "d",
                      (guint64[]){figures[i] < 0 ? TN_LOG_MISSING : (guint64)figures[i]});
  if (text != NULL) {
    put_char(self, ' ');
    put_escaped(self, text, strlen(text), "");
  }
}

void tn_log_writer_set_time(TnLogWriter *self, gint64 time_ns) {
  if (time_ns / TN_NS_PER_MS > self->time_ms)
    tn_log_writer_line(self, 'i', "d", (guint64[]){self->time_ms = time_ns / TN_NS_PER_MS});
}

static gboolean is_balanced(const char *name) {
  gsize depth = 0;
  for (; *name != '\0'; name++)
    depth += (*name == '<') - (*name == '>' && depth > 0);
  return depth == 0;
}

static void define_type(TnLogWriter *self, TnTypeId id) {
  const TnType *type = &self->names->types[id];
  g_autofree char *name = tn_log_spell_type(*type->name != '\0' ? type->name : "?");
  tn_log_writer_line(self, 't', "dd",
                     (guint64[]){tn_log_name_id(id), (type->flags & TN_TYPE_FINALIZABLE) != 0});
  put_char(self, ' ');
  put_escaped(self, name, strlen(name), is_balanced(name) ? "" : "<");
}

static guint64 get_module(TnLogWriter *self, const char *name) {
  if (name == NULL)
    return TN_LOG_MISSING;
  if (!g_hash_table_contains(self->modules, name)) {
    guint id = g_hash_table_size(self->modules);
    g_hash_table_insert(self->modules, (gpointer)name, GUINT_TO_POINTER(id + 1));
    tn_log_writer_line(self, 'm', "d", (guint64[]){id});
    tn_log_writer_add_text(self, name);
    tn_log_writer_add(self, "xd", (guint64[]){0, 0});
  }
  return GPOINTER_TO_UINT(g_hash_table_lookup(self->modules, name)) - 1;
}

static void put_signature(TnLogWriter *self, const char *signature) {
  gboolean closed = g_str_has_suffix(signature, ")");
  put_char(self, ' ');
  put_escaped(self, signature, strlen(signature) - closed, is_balanced(signature) ? ")" : ")<");
  put(self, closed ? ")" : "()");
}

static void define_function(TnLogWriter *self, TnFunctionId id, guint64 code_bytes) {
  const TnFunction *function = &self->names->functions[id];
  const char *special = is_balanced(function->name) ? " :" : " :<";
  const char *method = tn_log_get_method(function);
  guint64 module = get_module(self, function->module);
  tn_log_writer_line(self, 'f', "d", (guint64[]){tn_log_name_id(id)});
  put_char(self, ' ');
  put_escaped(self, function->name, function->class_length, special);
  put(self, function->class_length > 0 ? "::" : *method == '\0' ? "?" : "");
  put_escaped(self, method, strlen(method), special);
  put_signature(self, function->signature != NULL ? function->signature : "");
  tn_log_writer_add(self, "xdd", (guint64[]){0, code_bytes, module});
}

void tn_log_writer_compilation(TnLogWriter *self, const TnSite *site) {
  const TnFrame *frame = &self->names->frames[site->stack];
  define_function(self, frame->function, site->size_bytes);
  tn_log_writer_add(self, "d", (guint64[]){frame->parent});
}

/* Starts an `n` whose frames begin with all those of `base`. */
static guint64 define_stack(TnLogWriter *self, TnStackId base, const TnSite *site) {
  guint64 flag = 4 * (guint64)self->depths[base] + (site != NULL);
  tn_log_writer_line(self, 'n', "dd", (guint64[]){++self->n_stacks, flag});
  if (site != NULL)
    tn_log_writer_add(self, "dd", (guint64[]){tn_log_name_id(site->type), site->size_bytes});
  if (base != 0)
    tn_log_writer_add(self, "d", (guint64[]){base});
  return self->n_stacks;
}

guint64 tn_log_writer_get_allocation_stack(TnLogWriter *self, TnSiteId id) {
  const TnSite *site = &self->names->sites[id];
  if (self->site_stacks[id] == 0)
    self->site_stacks[id] = define_stack(self, site->stack, site);
  return self->site_stacks[id];
}

guint64 tn_log_writer_get_thread(const TnLogWriter *self, TnThreadId thread) {
  return MAX(self->outline->threads[thread].os_id, 0);
}

void tn_log_writer_fact(TnLogWriter *self, TnFactKind kind, const TnTickFact *fact, guint64 count) {
  gint64 stack = tn_log_extension_fact_is_typed(kind)
                     ? tn_log_writer_get_allocation_stack(self, fact->site)
                     : self->names->sites[fact->site].stack;
  gint64 figures[] = {kind, tn_log_writer_get_thread(self, fact->thread), stack, count,
                      fact->amount};
  tn_log_writer_extension(self, TN_LOG_EXTENSION_FACT, figures, G_N_ELEMENTS(figures), NULL);
}

static gboolean is_plain(const char *text) {
  return text == NULL || g_str_is_ascii(text);
}

/* Marks, modules and assemblies have no escapes, and Latin-1 cannot hold every one. */
static gboolean needs_utf8(const TnLogWriter *self) {
  gboolean plain = TRUE;
  for (guint32 i = 0; i < self->outline->n_marks; i++)
    plain &= is_plain(self->outline->marks[i].text);
  for (guint32 i = 0; i < self->names->n_functions; i++)
    plain &= is_plain(self->names->functions[i].module);
  for (guint32 i = 0; i < self->names->n_types; i++)
    plain &= !(self->names->types[i].flags & TN_TYPE_LABEL) || is_plain(self->names->types[i].name);
  return !plain;
}

static void write_opening(TnLogWriter *self, TnRecording *recording) {
  static const char *const keys[] = {"command", "runtime"};
  const TnOutline *outline = self->outline;
  /* CLR Profiler skips the line that has the byte order mark. */
  put(self, needs_utf8(self) ? "\xef\xbb\xbf\r\n" : "");
  put(self, "f 0 NATIVE FUNCTION ( UNKNOWN ARGUMENTS ) 0 0");
  gint64 process[] = {outline->process.pid, outline->contents & ~TN_CONTENTS_EVENTS};
  tn_log_writer_extension(self, TN_LOG_EXTENSION_PROCESS, process, G_N_ELEMENTS(process),
                          outline->process.name);
  for (const char **loss = outline->losses; *loss != NULL; loss++)
    tn_log_writer_extension(self, TN_LOG_EXTENSION_LOSS, NULL, 0, *loss);
  for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
    const char *value = tn_recording_get_property(recording, keys[i]);
    g_autofree char *assignment = g_strconcat(keys[i], "=", value, NULL);
    if (value != NULL)
      tn_log_writer_extension(self, TN_LOG_EXTENSION_PROPERTY, NULL, 0, assignment);
  }
}

TnLogWriter *tn_log_writer_new(const TnQuery *query, const TnNames *names, GOutputStream *out) {
  TnLogWriter *self = g_new(TnLogWriter, 1);
  *self = (TnLogWriter){
      .out = out,
      .cancellable = query->cancellable,
      .buffer = g_malloc(FLUSH_BYTES + MAX_FIELD_BYTES),
      .outline = tn_recording_get_outline(query->recording),
      .names = names,
      .modules = g_hash_table_new(g_str_hash, g_str_equal),
      .depths = g_new0(guint32, names->n_frames),
      .site_stacks = g_new0(guint64, names->n_sites),
  };
  write_opening(self, query->recording);
  for (TnTypeId type = 0; type < names->n_types; type++)
    if (!(names->types[type].flags & TN_TYPE_LABEL))
      define_type(self, type);
  for (TnFunctionId function = 0; function < names->n_functions; function++)
    define_function(self, function, 0);
  for (TnStackId stack = 1; stack < names->n_frames; stack++) {
    const TnFrame *frame = &names->frames[stack];
    self->depths[stack] = self->depths[frame->parent] + 1;
    define_stack(self, frame->parent, NULL);
    tn_log_writer_add(self, "d", (guint64[]){tn_log_name_id(frame->function)});
  }
  return self;
}

gboolean tn_log_writer_has_failed(const TnLogWriter *self) {
  return self->error != NULL;
}

gboolean tn_log_writer_finish(TnLogWriter *self, GError **error) {
  put(self, "\r\n");
  flush(self);
  if (self->error == NULL)
    return TRUE;
  g_propagate_error(error, g_steal_pointer(&self->error));
  return FALSE;
}

void tn_log_writer_free(TnLogWriter *self) {
  g_clear_error(&self->error);
  g_free(self->buffer);
  g_hash_table_unref(self->modules);
  g_free(self->depths);
  g_free(self->site_stacks);
  g_free(self);
}
