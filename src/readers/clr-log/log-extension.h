/* Lines that Tenure adds to the logs that it writes, for what the format cannot say. CLR Profiler
 * skips them, as it does any line with an unknown letter. A figure of -1 is unknown, and text is
 * escaped as a type's name is. */
#pragma once

#include "readers/clr-log/log-tokens.h"
#include "store/vocabulary.h"

#define TN_LOG_EXTENSION_LETTER '~'
#define TN_LOG_EXTENSION_WORD "tenure"
#define TN_LOG_N_COLLECTION_FIGURES 20

/* "~ tenure KIND FIELDS". The numbers are stored in files, so they never change. */
typedef enum {
  TN_LOG_EXTENSION_PROCESS,    /* PID CONTENTS NAME, before any other record but the first */
  TN_LOG_EXTENSION_LOSS,       /* TEXT */
  TN_LOG_EXTENSION_COLLECTION, /* the packed figures and the REASON of the open collection */
  TN_LOG_EXTENSION_FACT,       /* FACT_KIND THREAD STACK COUNT AMOUNT */
  TN_LOG_EXTENSION_ROOT,       /* ROOT_KIND NAME of the last `e` */
  TN_LOG_EXTENSION_SNAPSHOT,   /* COMPLETE PAUSE; ends the dump */
  TN_LOG_EXTENSION_PROPERTY,   /* KEY=VALUE */
  TN_LOG_N_EXTENSIONS
} TnLogExtension;

typedef struct {
  TnLogExtension kind; /* TN_LOG_N_EXTENSIONS for another tool's line, or a later release's */
  gint64 figures[TN_LOG_N_COLLECTION_FIGURES]; /* TN_UNKNOWN or not negative */
  TnLogSpan text;
} TnLogExtensionLine;

/* `text` follows the letter. */
gboolean tn_log_extension_parse(TnLogSpan text, TnLogExtensionLine *out);

/* Whether the stack of a fact has a type and a size. */
static inline gboolean tn_log_extension_fact_is_typed(gint64 kind) {
  return kind == TN_FACT_SAMPLED_ALLOCATION || kind == TN_FACT_RELOCATION ||
         kind == TN_FACT_FINALIZATION || kind == TN_FACT_CRITICAL_FINALIZATION;
}

/* All of a collection but its generation and reason. */
void tn_log_extension_pack_collection(const TnCollection *collection, gint64 *figures);
void tn_log_extension_unpack_collection(const gint64 *figures, TnCollection *collection);
