#pragma once

#include <gio/gio.h>

#define TN_ERROR (tn_error_quark())

/* Every message is one line that names the cause and, where there is one, the remedy. */
typedef enum {
  TN_ERROR_FAILED,
  TN_ERROR_USAGE,   /* the command line is wrong: exit status 2 */
  TN_ERROR_FORMAT,  /* not a file that Tenure reads */
  TN_ERROR_DAMAGED, /* the right kind of file, with impossible contents */
  TN_ERROR_LIMIT,   /* past a stated limit */
  TN_ERROR_ABSENT,  /* the recording lacks this data; the message says how to record it */
} TnError;

GQuark tn_error_quark(void);

/* Sets `error` and returns FALSE. */
gboolean tn_fail(GError **error, TnError code, const char *format, ...) G_GNUC_PRINTF(3, 4);
