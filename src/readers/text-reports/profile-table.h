/* A summary that VSPerfReport or Visual Studio wrote, with its numbers read. */
#pragma once

#include "readers/text-reports/text.h"

typedef struct {
  const char *text;
  double number; /* NAN for a blank, and in columns of text */
} TnProfileCell;

typedef struct {
  GStrv headings, keys;
  gboolean *is_numeric;
  guint n_columns, n_rows;
  GArray *cells; /* row by row */
  GArray *lines;
  GStringChunk *texts;
} TnProfileTable;

gboolean tn_profile_table_recognize(const guint8 *head, gsize length);
/* `self` starts zeroed. */
gboolean tn_profile_table_read(TnProfileTable *self, TnSource *source, GError **error);
void tn_profile_table_clear(TnProfileTable *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnProfileTable, tn_profile_table_clear)

/* A blank if `column` is negative. */
TnProfileCell tn_profile_table_get(const TnProfileTable *self, guint row, int column);
