#include "charts/base/palette.h"

#include <math.h>

#define RGB(hex)                                                                                   \
  { ((hex) >> 16) / 255.0, ((hex) >> 8 & 0xff) / 255.0, ((hex)&0xff) / 255.0, 1 }

/* The backgrounds are those of libadwaita's views. The series differ in lightness as well as in
 * hue, which keeps them apart for people who lack one kind of cone. */
static const TnPalette light_palette = {
    .font = "Cantarell, Sans 9",
    .background = RGB(0xffffff),
    .text = RGB(0x2e2e32),
    .dim_text = RGB(0x6b6b70),
    .grid = RGB(0xe8e8ea),
    .accent = RGB(0x3584e4),
    .other = RGB(0xdcdce0),
    .series = {RGB(0x397fe2), RGB(0xf09920), RGB(0x26b785), RGB(0xca3a0f), RGB(0x613a9e),
               RGB(0x95c6ff), RGB(0xfec944), RGB(0xc18fcd), RGB(0x2a7561), RGB(0x7a2247)},
    .generations = {RGB(0x95c6ff), RGB(0x397fe2), RGB(0x613a9e), RGB(0xf09920), RGB(0xca3a0f),
                    RGB(0x26b785), RGB(0x78787c)},
};

static const TnPalette dark_palette = {
    .dark = TRUE,
    .font = "Cantarell, Sans 9",
    .background = RGB(0x1e1e1e),
    .text = RGB(0xf2f2f2),
    .dim_text = RGB(0xa4a4a8),
    .grid = RGB(0x343436),
    .accent = RGB(0x78aeed),
    .other = RGB(0x404044),
    .series = {RGB(0x5095ee), RGB(0xf5982b), RGB(0x38cc8a), RGB(0xd84f29), RGB(0x7d57c1),
               RGB(0xafe3ff), RGB(0xf2e07a), RGB(0xd9a5d9), RGB(0x408a6d), RGB(0x943a7e)},
    .generations = {RGB(0xafe3ff), RGB(0x5095ee), RGB(0x7d57c1), RGB(0xf5982b), RGB(0xd84f29),
                    RGB(0x38cc8a), RGB(0x909094)},
};

TnPalette tn_palette_for_style(gboolean dark) {
  return dark ? dark_palette : light_palette;
}

TnColor tn_palette_get_ink(const TnPalette *self, TnInk ink) {
  switch (ink) {
  case TN_INK_OTHER:
    return self->other;
  case TN_INK_ACCENT:
    return self->accent;
  case TN_INK_TEXT:
    return self->text;
  case TN_INK_GROWTH:
    return self->series[3];
  case TN_INK_SHRINKAGE:
    return self->series[0];
  default:
    return ink < TN_INK_GENERATION ? self->series[ink] : self->generations[ink - TN_INK_GENERATION];
  }
}

TnColor tn_color_mix(TnColor color, TnColor other, double share) {
  return (TnColor){color.red + (other.red - color.red) * share,
                   color.green + (other.green - color.green) * share,
                   color.blue + (other.blue - color.blue) * share,
                   color.alpha + (other.alpha - color.alpha) * share};
}

TnColor tn_color_with_alpha(TnColor color, double alpha) {
  color.alpha = alpha;
  return color;
}

static double to_linear(double channel) {
  return pow((channel + 0.055) / 1.055, 2.4);
}

/* At this luminance, black and white have the same contrast by WCAG's measure. */
TnColor tn_color_for_text_on(TnColor fill) {
  double luminance =
      0.2126 * to_linear(fill.red) + 0.7152 * to_linear(fill.green) + 0.0722 * to_linear(fill.blue);
  return luminance > 0.179 ? (TnColor){0, 0, 0, 1} : (TnColor){1, 1, 1, 1};
}

/* A name's colour follows from its hash, unless the first legend to list it had to choose
 * another. */
static GMutex chosen_lock;

static GHashTable *get_chosen(void) {
  /* These lead most legends, so they get the first colours, and never each other's. */
  static const char *const common[] = {"System.String", "System.Byte[]", "System.Object[]",
                                       "System.Char[]", "System.Int32[]"};
  static GHashTable *chosen;
  if (chosen == NULL) {
    chosen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < G_N_ELEMENTS(common); i++)
      g_hash_table_insert(chosen, g_strdup(common[i]), GUINT_TO_POINTER(TN_INK_SERIES + i));
  }
  return chosen;
}

static TnInk get_usual_ink(const char *name) {
  gpointer ink = NULL;
  if (g_hash_table_lookup_extended(get_chosen(), name, NULL, &ink))
    return GPOINTER_TO_UINT(ink);
  return TN_INK_SERIES + g_str_hash(name) % TN_N_SERIES_COLORS;
}

TnInk tn_ink_for_name(const char *name) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&chosen_lock);
  return get_usual_ink(name);
}

void tn_inks_for_names(const char *const *names, guint n_names, TnInk *out_inks) {
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&chosen_lock);
  GHashTable *chosen = get_chosen();
  guint n_colored = MIN(n_names, TN_N_SERIES_COLORS);
  gboolean taken[TN_N_SERIES_COLORS] = {FALSE};
  for (guint i = 0; i < n_names; i++)
    out_inks[i] = TN_INK_OTHER;

  enum { SEEN_BEFORE, USUAL, ANY };
  for (int pass = SEEN_BEFORE; pass <= ANY; pass++) {
    for (guint i = 0; i < n_colored; i++) {
      gboolean seen = g_hash_table_contains(chosen, names[i]);
      if (out_inks[i] != TN_INK_OTHER || (pass == SEEN_BEFORE && !seen))
        continue;
      TnInk ink = pass == ANY ? TN_INK_SERIES : get_usual_ink(names[i]);
      while (pass == ANY && taken[ink])
        ink++;
      if (taken[ink])
        continue;
      taken[ink] = TRUE;
      out_inks[i] = ink;
      if (!seen)
        g_hash_table_insert(chosen, g_strdup(names[i]), GUINT_TO_POINTER(ink));
    }
  }
}
