/* Colours by name, so that a chart is built once and drawn in either style. */
#pragma once

#include "charts/chart.h"

typedef enum {
  TN_INK_SERIES, /* plus a number below TN_N_SERIES_COLORS */
  TN_INK_GENERATION = TN_INK_SERIES + TN_N_SERIES_COLORS, /* plus a TnGeneration */
  TN_INK_OTHER = TN_INK_GENERATION + TN_GENERATION_UNKNOWN + 1,
  TN_INK_ACCENT,
  TN_INK_TEXT,
  TN_INK_GROWTH,
  TN_INK_SHRINKAGE,
} TnInk;

TnColor tn_palette_get_ink(const TnPalette *self, TnInk ink);

/* `share` of `other`, and the rest of `color`. */
TnColor tn_color_mix(TnColor color, TnColor other, double share);
TnColor tn_color_with_alpha(TnColor color, double alpha);
/* Black or white, whichever reads better on `fill`. */
TnColor tn_color_for_text_on(TnColor fill);

/* The colour that a type, or anything else with a name, has in every chart. */
TnInk tn_ink_for_name(const char *name);
/* Gives different colours to names that one legend lists, largest first. Each keeps its usual
 * colour unless a larger one has it. Those past TN_N_SERIES_COLORS get TN_INK_OTHER. */
void tn_inks_for_names(const char *const *names, guint n_names, TnInk *out_inks);
