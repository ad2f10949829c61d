#include "readers/clr-log/log-extension.h"

#include "store/vocabulary.h"

gboolean tn_log_extension_parse(TnLogSpan text, TnLogExtensionLine *out) {
  static const char opening[] = TN_LOG_EXTENSION_WORD " ";
  static const guint n_figures[TN_LOG_N_EXTENSIONS] = {
      [TN_LOG_EXTENSION_PROCESS] = 2,  [TN_LOG_EXTENSION_COLLECTION] = 8,
      [TN_LOG_EXTENSION_FACT] = 5,     [TN_LOG_EXTENSION_ROOT] = 1,
      [TN_LOG_EXTENSION_SNAPSHOT] = 2,
  };
  *out = (TnLogExtensionLine){.kind = TN_LOG_N_EXTENSIONS, .text = text};
  if ((gsize)(text.end - text.start) < strlen(opening) ||
      memcmp(text.start, opening, strlen(opening)) != 0)
    return TRUE;
  out->text.start += strlen(opening);
  guint64 value;
  if (!tn_log_take_number(&out->text, &value))
    return FALSE;
  if (value >= TN_LOG_N_EXTENSIONS)
    return TRUE;
  out->kind = value;
  for (guint i = 0; i < n_figures[out->kind]; i++) {
    if (!tn_log_take_number(&out->text, &value))
      return FALSE;
    out->figures[i] = value <= G_MAXINT64 ? (gint64)value : TN_UNKNOWN;
  }
  return TRUE;
}
