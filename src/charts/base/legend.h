/* What the colours of a chart stand for. The chart lays it out, draws it and picks from it. */
#pragma once

#include "charts/base/painter.h"

typedef struct {
  TnInk ink;
  char *label;
  char *value;  /* a figure beside the label, or NULL */
  double share; /* from 0 to 1, shown in a column; NAN if it has none */
  TnPick pick;  /* without a title, the entry cannot be picked */
  TnRect rect;  /* empty if it did not fit */
} TnLegendEntry;

typedef struct {
  GArray *entries;
  /* With a heading, it is a column at the right where there is room; otherwise, rows on top. */
  char *heading;
  TnRect column;
} TnLegend;

void tn_legend_init(TnLegend *self);
void tn_legend_clear(TnLegend *self);
/* Copies the texts. The result is good until the next call, for filling in its pick. */
TnLegendEntry *tn_legend_add(TnLegend *self, TnInk ink, const char *label, const char *value);

/* Returns the part of `bounds` that it leaves free. */
TnRect tn_legend_layout(TnLegend *self, TnFont *font, TnRect bounds);
void tn_legend_draw(const TnLegend *self, const TnPainter *painter, int hot_entry);
/* -1 if no entry that can be picked is there. */
int tn_legend_hit(const TnLegend *self, double x, double y);
