#include "readers/clr-log/log-names.h"

#include <glib/gi18n.h>

#include "readers/clr-log/sparse-array.h"

typedef struct {
  TnFunctionId id;
  const char *name;
} Function;

struct TnLogNames {
  TnModel *model;
  TnLogDamage *damage;
  TnLogTextFlags encoding;
  TnSparseArray types;     /* TnTypeId */
  TnSparseArray functions; /* Function */
  TnSparseArray modules;   /* const char * */
  GStringChunk *strings;
  gboolean program_named;
};

TnLogNames *tn_log_names_new(TnLogDamage *damage, TnLogTextFlags encoding) {
  TnLogNames *self = g_new(TnLogNames, 1);
  *self = (TnLogNames){damage->model,
                       damage,
                       encoding,
                       TN_SPARSE_ARRAY_INIT(TnTypeId),
                       TN_SPARSE_ARRAY_INIT(Function),
                       TN_SPARSE_ARRAY_INIT(const char *),
                       g_string_chunk_new(4096)};
  return self;
}

void tn_log_names_free(TnLogNames *self) {
  tn_sparse_array_clear(&self->types);
  tn_sparse_array_clear(&self->functions);
  tn_sparse_array_clear(&self->modules);
  g_string_chunk_free(self->strings);
  g_free(self);
}

static char *decode_name(TnLogNames *self, TnLogSpan text) {
  return tn_log_text_close_up_arrays(
      tn_log_text_decode(text, self->encoding | TN_LOG_TEXT_ESCAPED));
}

static TnTypeId add_type(TnLogNames *self, guint64 id, const char *name, TnTypeFlags flags) {
  TnTypeId *type = tn_sparse_array_add(&self->types, id);
  return *type = tn_model_add_type(self->model, name, NULL, flags);
}

static gboolean is_array_suffix(TnLogSpan text) {
  return text.start[0] == '[' && (text.start[1] == ']' || text.start[1] == ',');
}

gboolean tn_log_names_define_type(TnLogNames *self, TnLogSpan text) {
  guint64 id, finalizable;
  if (!tn_log_take_number(&text, &id) || text.start == text.end)
    return FALSE;
  /* The oldest logs have no flag, and a name may start with a digit. */
  TnLogSpan rest = text;
  TnTypeFlags flags = 0;
  if (tn_log_take_number(&rest, &finalizable) && rest.start < rest.end && !is_array_suffix(rest)) {
    text = rest;
    flags = finalizable != 0 ? TN_TYPE_FINALIZABLE : 0;
  }
  g_autofree char *name = decode_name(self, text);
  if (g_str_has_suffix(name, "[]") || g_str_has_suffix(name, ",]"))
    flags |= TN_TYPE_ARRAY;
  add_type(self, id, name, flags);
  return TRUE;
}

void tn_log_names_name_program(TnLogNames *self, const char *name) {
  if (!self->program_named)
    tn_model_set_name(self->model, name);
  self->program_named = TRUE;
}

gboolean tn_log_names_define_module(TnLogNames *self, TnLogSpan text) {
  guint64 id;
  if (!tn_log_take_number(&text, &id) || !tn_log_text_find_module_name(text, &text))
    return FALSE;
  g_autofree char *name = tn_log_text_decode(text, self->encoding);
  const char **module = tn_sparse_array_add(&self->modules, id);
  *module = *name != '\0' ? g_string_chunk_insert(self->strings, name) : NULL;
  gsize length = strlen(name);
  if (length > 4 && g_ascii_strcasecmp(name + length - 4, ".exe") == 0) {
    name[length - 4] = '\0';
    tn_log_names_name_program(self, name);
  }
  return TRUE;
}

static TnFunctionId add_function(TnLogNames *self, guint64 id, const char *class_name,
                                 const char *method, const char *signature, const char *module) {
  g_autofree char *name =
      g_strjoin(class_name != NULL ? "." : "", class_name != NULL ? class_name : "", method, NULL);
  Function *function = tn_sparse_array_add(&self->functions, id);
  *function = (Function){
      tn_model_intern_function(self->model, class_name, method, signature, module),
      g_string_chunk_insert(self->strings, name),
  };
  return function->id;
}

gboolean tn_log_names_define_function(TnLogNames *self, TnLogSpan text, TnLogCompilation *out) {
  enum { ADDRESS, SIZE, MODULE, STACK, N_NUMBERS };
  guint64 id, numbers[N_NUMBERS] = {0, 0, TN_LOG_MISSING, TN_LOG_MISSING};
  TnLogFunctionText parts;
  if (!tn_log_take_number(&text, &id) || !tn_log_text_split_function(text, &parts))
    return FALSE;
  for (gsize i = 0; parts.numbers.start < parts.numbers.end; i++)
    if (!tn_log_take_number(&parts.numbers, i < N_NUMBERS ? &numbers[i] : &(guint64){0}))
      return FALSE;
  if (numbers[SIZE] > G_MAXUINT32)
    return FALSE;
  g_autofree char *class_name = decode_name(self, parts.class_name);
  g_autofree char *method = decode_name(self, parts.method);
  g_autofree char *signature = decode_name(self, parts.signature);
  const char **module = tn_sparse_array_find(&self->modules, numbers[MODULE]);
  *out = (TnLogCompilation){
      add_function(self, id, *class_name != '\0' ? class_name : NULL, method,
                   strcmp(signature, "()") != 0 ? signature : NULL,
                   module != NULL ? *module : NULL),
      numbers[SIZE],
      numbers[STACK],
  };
  return TRUE;
}

TnTypeId tn_log_names_get_type(TnLogNames *self, guint64 id) {
  const TnTypeId *type = tn_sparse_array_find(&self->types, id);
  if (type != NULL && *type != 0)
    return *type;
  if (id == 0)
    return add_type(self, id, "Free Space", 0);
  tn_log_damage_report(self->damage, _("it uses a type that is not defined"));
  return 0;
}

TnFunctionId tn_log_names_get_function(TnLogNames *self, guint64 id) {
  const Function *function = tn_sparse_array_find(&self->functions, id);
  if (function != NULL && function->name != NULL)
    return function->id;
  if (id == 0)
    return add_function(self, id, NULL, "NATIVE", NULL, NULL);
  tn_log_damage_report(self->damage, _("its stack has a function that is not defined"));
  return 0;
}

const char *tn_log_names_get_function_name(TnLogNames *self, guint64 id) {
  const Function *function = tn_sparse_array_find(&self->functions, id);
  return function != NULL ? function->name : NULL;
}
