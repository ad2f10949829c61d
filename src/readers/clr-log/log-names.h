/* The types, functions and modules of a log, by the log's own ids. */
#pragma once

#include "readers/clr-log/log-damage.h"
#include "readers/clr-log/log-text.h"

typedef struct TnLogNames TnLogNames;

TnLogNames *tn_log_names_new(TnLogDamage *damage, TnLogTextFlags encoding);
void tn_log_names_free(TnLogNames *self);

/* What an `f` says about a compilation. `stack` is TN_LOG_MISSING if it says nothing. */
typedef struct {
  TnFunctionId function;
  guint64 code_bytes;
  guint64 stack;
} TnLogCompilation;

/* These fail if the text is malformed. */
gboolean tn_log_names_define_type(TnLogNames *self, TnLogSpan text);
gboolean tn_log_names_define_module(TnLogNames *self, TnLogSpan text);
gboolean tn_log_names_define_function(TnLogNames *self, TnLogSpan text, TnLogCompilation *out);

/* Only the first name counts. A module that is a program gives one. */
void tn_log_names_name_program(TnLogNames *self, const char *name);

/* An id that is not defined is reported as damage, and gives the unknown type or function. */
TnTypeId tn_log_names_get_type(TnLogNames *self, guint64 id);
TnFunctionId tn_log_names_get_function(TnLogNames *self, guint64 id);

/* NULL if it is not defined. */
const char *tn_log_names_get_function_name(TnLogNames *self, guint64 id);
