#include "readers/clr-log/log-extension.h"

enum {
  NUMBER,
  BACKGROUND,
  INDUCED,
  FOR_SNAPSHOT,
  START,
  END,
  PAUSE,
  PROMOTED,
  BEFORE,
  AFTER,
  SIZES_BEFORE,
  SIZES_AFTER = SIZES_BEFORE + TN_N_COLLECTED_GENERATIONS
};
G_STATIC_ASSERT(SIZES_AFTER + TN_N_COLLECTED_GENERATIONS == TN_LOG_N_COLLECTION_FIGURES);

gboolean tn_log_extension_parse(TnLogSpan text, TnLogExtensionLine *out) {
  static const char opening[] = TN_LOG_EXTENSION_WORD " ";
  static const guint n_figures[TN_LOG_N_EXTENSIONS] = {
      [TN_LOG_EXTENSION_PROCESS] = 2,  [TN_LOG_EXTENSION_COLLECTION] = TN_LOG_N_COLLECTION_FIGURES,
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

void tn_log_extension_pack_collection(const TnCollection *collection, gint64 *figures) {
  figures[NUMBER] = collection->number;
  figures[BACKGROUND] = collection->background;
  figures[INDUCED] = collection->induced;
  figures[FOR_SNAPSHOT] = collection->for_snapshot;
  figures[START] = collection->start_ns;
  figures[END] = collection->end_ns;
  figures[PAUSE] = collection->pause_ns;
  figures[PROMOTED] = collection->promoted_bytes;
  figures[BEFORE] = collection->before_bytes;
  figures[AFTER] = collection->after_bytes;
  memcpy(&figures[SIZES_BEFORE], collection->generation_before_bytes,
         sizeof collection->generation_before_bytes);
  memcpy(&figures[SIZES_AFTER], collection->generation_after_bytes,
         sizeof collection->generation_after_bytes);
}

void tn_log_extension_unpack_collection(const gint64 *figures, TnCollection *collection) {
  collection->number = figures[NUMBER];
  collection->background = figures[BACKGROUND] == 1;
  collection->induced = MIN(figures[INDUCED], 1);
  collection->for_snapshot = figures[FOR_SNAPSHOT] == 1;
  collection->start_ns = figures[START];
  collection->end_ns = figures[END];
  collection->pause_ns = figures[PAUSE];
  collection->promoted_bytes = figures[PROMOTED];
  collection->before_bytes = figures[BEFORE];
  collection->after_bytes = figures[AFTER];
  memcpy(collection->generation_before_bytes, &figures[SIZES_BEFORE],
         sizeof collection->generation_before_bytes);
  memcpy(collection->generation_after_bytes, &figures[SIZES_AFTER],
         sizeof collection->generation_after_bytes);
}
