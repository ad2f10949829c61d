/* The rows of a report with separated values, as UTF-8 or with a byte order mark as UTF-16. */
#pragma once

#include "readers/reader.h"

/* For recognising: the ASCII of a file's first bytes in either encoding, in lower case. */
char *tn_text_dup_head(const guint8 *head, gsize length);
/* "Elapsed_Time %" gives "elapsedtime%". */
char *tn_text_dup_key(const char *heading);

typedef struct {
  TnSource *source;
  GIConv converter; /* NULL for UTF-8 */
  GString *text;    /* what is decoded, and from `position` on unread */
  gsize position;
  gboolean ended;
  char separator;
  guint64 line, next_line;
  GPtrArray *cells; /* of the last row, trimmed; they point into `text` */
  gboolean is_cut;  /* the last row has no line ending */
} TnRows;

gboolean tn_rows_init(TnRows *self, TnSource *source, GError **error);
void tn_rows_clear(TnRows *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnRows, tn_rows_clear)

/* Skips any titles, and reads the first row in which `is_heading` accepts two cells' keys. That
 * row decides the separator. Returns the keys. */
GStrv tn_rows_find_header(TnRows *self, gboolean (*is_heading)(const char *key), GError **error);
/* Reads the next row that has at least two cells filled. At the end, `cells` is empty. */
gboolean tn_rows_next(TnRows *self, GError **error);
/* "" if the row has no such cell. */
const char *tn_rows_get(const TnRows *self, int column);

/* -1 if it is not there. */
int tn_keys_find(GStrv keys, const char *key);
