/* Lines that Tenure adds to the logs that it writes, for what the format cannot say. CLR Profiler
 * skips them, as it does any line with an unknown letter. A figure of -1 is unknown, and text is
 * escaped as a type's name is. */
#pragma once

#include "readers/clr-log/log-tokens.h"

#define TN_LOG_EXTENSION_LETTER '~'
#define TN_LOG_EXTENSION_WORD "tenure"

/* "~ tenure KIND FIELDS". The numbers are stored in files, so they never change. */
typedef enum {
  TN_LOG_EXTENSION_PROCESS,    /* PID CONTENTS NAME, before any other record but the first */
  TN_LOG_EXTENSION_LOSS,       /* TEXT */
  TN_LOG_EXTENSION_COLLECTION, /* NUMBER BACKGROUND INDUCED FOR_SNAPSHOT START END PAUSE PROMOTED
                                  REASON of the open collection, times in nanoseconds */
  TN_LOG_EXTENSION_FACT,       /* FACT_KIND THREAD STACK COUNT AMOUNT */
  TN_LOG_EXTENSION_ROOT,       /* ROOT_KIND NAME of the last `e` */
  TN_LOG_EXTENSION_SNAPSHOT,   /* COMPLETE PAUSE; ends the dump */
  TN_LOG_N_EXTENSIONS
} TnLogExtension;

typedef struct {
  TnLogExtension kind; /* TN_LOG_N_EXTENSIONS for another tool's line, or a later release's */
  gint64 figures[8];   /* TN_UNKNOWN or not negative */
  TnLogSpan text;
} TnLogExtensionLine;

/* `text` follows the letter. */
gboolean tn_log_extension_parse(TnLogSpan text, TnLogExtensionLine *out);
