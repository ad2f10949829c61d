/* A small recording whose figures can be added up by eye, and ways to ask it questions. */
#pragma once

#include "reports/report.h"
#include "support/scratch-recording.h"

void allocate(TnModel *model, TnThreadId thread, const char *path, const char *type, guint64 size,
              guint count);

/* See shop.c for what it holds. The newer one allocates more orders, and parses nothing. */
TnRecording *shop_new(gboolean newer);

/* `words` is a list of KEY=VALUE with a space between: options, or "type", "function" and
 * "measure". */
TnTable *run_report(const char *name, TnRecording *recording, TnRecording *baseline,
                    const char *words);
TnChart *draw_report(const char *name, TnRecording *recording, const char *words);

TnCell get_cell(const TnTable *table, guint row, const char *key);
/* A line for each row, indented by its depth, of the raw cells that `keys` lists. */
char *dump_table(const TnTable *table, const char *keys);

#define assert_rows(table, keys, expected)                                                         \
  G_STMT_START {                                                                                   \
    g_autofree char *dumped = dump_table(table, keys);                                             \
    g_assert_cmpstr(dumped, ==, expected);                                                         \
  }                                                                                                \
  G_STMT_END
