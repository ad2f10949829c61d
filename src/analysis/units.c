#include "analysis/units.h"

#include <glib/gi18n.h>

#include "system/text.h"

static guint64 get_magnitude(gint64 value) {
  return value < 0 ? 0 - (guint64)value : (guint64)value;
}

char *tn_format_count(gint64 count) {
  char text[TN_COUNT_SIZE];
  return g_strconcat(count < 0 ? "-" : "", tn_text_format_count(get_magnitude(count), text), NULL);
}

char *tn_format_bytes(gint64 bytes) {
  char text[TN_QUANTITY_SIZE];
  return g_strconcat(bytes < 0 ? "-" : "", tn_text_format_bytes(get_magnitude(bytes), text), NULL);
}

char *tn_format_binary_bytes(gint64 bytes) {
  static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
  guint unit = MIN((g_bit_storage(bytes) - 1) / 10, G_N_ELEMENTS(units) - 1);
  double value = (double)bytes / (double)((gint64)1 << (10 * unit));
  return g_strdup_printf("%.*g %s", value < 1000 ? 3 : 4, value, units[unit]);
}

char *tn_format_time(gint64 time_ns) {
  char text[TN_QUANTITY_SIZE];
  return g_strconcat(time_ns < 0 ? "-" : "", tn_text_format_duration(get_magnitude(time_ns), text),
                     NULL);
}

char *tn_format_address(guint64 address) {
  return g_strdup_printf("0x%" G_GINT64_MODIFIER "x", address);
}

char *tn_format_share(double share) {
  gboolean tiny = share > 0 && share < 0.001;
  return g_strdup_printf(tiny ? "<%.1f%%" : "%.1f%%", tiny ? 0.1 : 100 * share);
}

int tn_count_text_cells(const char *text) {
  int width = 0;
  for (; *text != '\0'; text = g_utf8_next_char(text)) {
    gunichar character = g_utf8_get_char(text);
    width += g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
  }
  return width;
}

gboolean tn_has_full_stop(const char *text) {
  return g_str_has_suffix(text, ".") || g_str_has_suffix(text, "。");
}

const char *tn_generation_get_title(TnGeneration generation) {
  static const char *const titles[] = {
      N_("Generation 0"),   N_("Generation 1"),   N_("Generation 2"),       N_("Large objects"),
      N_("Pinned objects"), N_("Frozen objects"), N_("Unknown generation"),
  };
  return _(titles[MIN(generation, TN_GENERATION_UNKNOWN)]);
}

/* Keeps the last `n_outer_parts` dotted parts of the name, and the last of each type argument.
 * What follows type arguments, as in List<T>.Enumerator, is nested and stays. */
static char *shorten_name(const char *name, guint n_outer_parts) {
  enum { MAX_DEPTH = 32 };
  struct {
    gsize start, last_part;
    gboolean nested;
  } levels[MAX_DEPTH] = {0}, *level = levels;
  GString *text = g_string_sized_new(strlen(name));
  for (const char *at = name; *at != '\0'; at++) {
    gboolean starts_part = text->len == level->last_part;
    g_string_append_c(text, *at);
    if (*at == '.' && !starts_part && !level->nested) {
      gsize cut = level == levels && n_outer_parts > 1 ? level->last_part : text->len;
      g_string_erase(text, (gssize)level->start, (gssize)(cut - level->start));
      level->last_part = text->len;
    } else if ((*at == '<' || *at == '(') && level < levels + MAX_DEPTH - 1) {
      if (!starts_part && !level->nested && level == levels && n_outer_parts > 1 &&
          strstr(at, ">.") != NULL)
        g_string_erase(text, 0, (gssize)level->last_part);
      level->nested = TRUE;
      level++;
      level->start = level->last_part = text->len;
      level->nested = FALSE;
    } else if ((*at == '>' || *at == ')') && level > levels) {
      level--;
    } else if (*at == ',' || *at == ' ') {
      level->start = level->last_part = text->len;
      level->nested = FALSE;
    }
  }
  return g_string_free(text, FALSE);
}

char *tn_shorten_type_name(const char *name) {
  /* Outer.<Run>d__1 and Outer.<>c mean little without the class that holds them. */
  const char *generated = strstr(name, ".<");
  gboolean is_generated = generated != NULL && strchr(name, '<') == generated + 1;
  if (!is_generated)
    return shorten_name(name, 1);
  g_autofree char *outer = g_strndup(name, generated - name);
  g_autofree char *short_outer = shorten_name(outer, 1);
  g_autofree char *inner = shorten_name(generated + 1, 1);
  return g_strconcat(short_outer, ".", inner, NULL);
}

char *tn_shorten_function_name(const char *name) {
  const char *generated = strstr(name, ".<");
  return generated != NULL && strchr(name, '<') == generated + 1 ? tn_shorten_type_name(name)
                                                                 : shorten_name(name, 2);
}

gboolean tn_parse_bytes(const char *text, gint64 *out_bytes) {
  uint64_t bytes = 0;
  gboolean valid = tn_text_parse_bytes(text, &bytes) && bytes <= G_MAXINT64;
  *out_bytes = (gint64)bytes;
  return valid;
}

gboolean tn_parse_time(const char *text, gint64 *out_ns) {
  uint64_t nanoseconds = 0;
  gboolean valid = tn_text_parse_duration(text, &nanoseconds);
  *out_ns = (gint64)nanoseconds;
  return valid;
}
