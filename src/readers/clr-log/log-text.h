/* The text of a log's records: its encoding, its escapes and where its fields end. */
#pragma once

#include "readers/clr-log/log-tokens.h"

typedef enum {
  TN_LOG_TEXT_UTF8 = 1 << 0,    /* the log has a byte order mark; otherwise it is Latin-1 */
  TN_LOG_TEXT_ESCAPED = 1 << 1, /* of a `t` or an `f` */
} TnLogTextFlags;

/* As UTF-8. */
char *tn_log_text_decode(TnLogSpan text, TnLogTextFlags flags);

/* "System.Char []" becomes "System.Char[]", in place. Returns `name`. */
char *tn_log_text_close_up_arrays(char *name);

typedef struct {
  TnLogSpan class_name; /* empty if there is none */
  TnLogSpan method;
  TnLogSpan signature;
  TnLogSpan numbers;
} TnLogFunctionText;

/* `text` follows the id of an `f`. */
gboolean tn_log_text_split_function(TnLogSpan text, TnLogFunctionText *out);

/* The file name in what follows the id of an `m`. */
gboolean tn_log_text_find_module_name(TnLogSpan text, TnLogSpan *out);
