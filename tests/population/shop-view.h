/* A small run whose every figure is known, and a report's view of it.
 *
 *    10 ms  100 Temps of 64 bytes
 *    20 ms  10 Carts of 1,024 bytes
 *    30 ms  the mark "load"
 *    40 ms  a Byte[] of 102,400 bytes, among the large objects
 *    50 ms  a collection of generation 0, 2 ms long, frees the Temps and moves the Carts
 *    60 ms  50 Temps
 *    70 ms  a collection of generation 1, 4 ms long, frees those and 4 Carts, and moves 6
 *    76 ms  a snapshot
 *    80 ms  5 Temps
 *   100 ms  the end */
#pragma once

#include "analysis/facts.h"
#include "population/chart-probe.h"

#define MS ((gint64)1000000)

enum { YOUNG = 0x100000, MIDDLE = 0x200000, OLD = 0x300000, LARGE = 0x400000 };

/* Without TN_CONTENTS_ALLOCATIONS, only the collections' figures are recorded. */
TnRecording *shop_record(TnContents contents);

typedef struct {
  TnRecording *recording;
  TnSelection *selection;
  TnTable *table;
  TnChart *chart;
} View;

/* Of the whole recording of the shop, with nothing selected. */
View view_new(void);
void view_clear(View *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(View, view_clear)

/* Runs a report under the selection, and draws its chart. */
void view_show(View *self, const char *report);
gint64 view_get(const View *self, guint row, const char *key);
gint64 view_sum(const View *self, const char *key);
/* What Show Who Allocated would count after following the link. */
TnWeight view_weigh(const View *self, const TnSelection *link);
