/* Selections in words, both ways. */
#include <glib/gi18n.h>

#include "analysis/facts.h"
#include "analysis/units.h"

#define MAX_PATTERNS_SHOWN 3

static const char *const generation_names[] = {"0", "1", "2", "large", "pinned", "frozen", NULL};
static const char *const fate_names[] = {"freed", "surviving", "uncollected", NULL};

static gboolean parse_instant(TnRecording *recording, const char *text, gint64 *out_ns,
                              GError **error) {
  const TnOutline *outline = tn_recording_get_outline(recording);
  for (guint i = outline->n_marks; i > 0; i--) {
    if (g_str_equal(outline->marks[i - 1].text, text)) {
      *out_ns = outline->marks[i - 1].time_ns;
      return TRUE;
    }
  }
  return tn_parse_time(text, out_ns) ||
         tn_fail(error, TN_ERROR_FAILED,
                 _("“%s” is neither a time nor a mark; “tenure report marks” lists the marks"),
                 text);
}

static gboolean parse_name(const char *text, const char *const *names, gint64 *out_index,
                           GError **error) {
  for (*out_index = 0; names[*out_index] != NULL; ++*out_index)
    if (g_ascii_strcasecmp(text, names[*out_index]) == 0)
      return TRUE;
  g_autofree char *list = g_strjoinv(", ", (char **)names);
  return tn_fail(error, TN_ERROR_USAGE, _("“%s” is not one of: %s"), text, list);
}

static gboolean parse_measure(const char *text, gint64 *out_measure, GError **error) {
  const char *names[TN_N_MEASURES + 1] = {NULL};
  for (TnMeasure measure = 0; measure < TN_N_MEASURES; measure++)
    names[measure] = tn_measure_get_info(measure)->name;
  return parse_name(text, names, out_measure, error);
}

static gboolean parse_number(const char *text, guint base, gint64 *out_number, GError **error) {
  const char *digits = base == 16 && g_ascii_strncasecmp(text, "0x", 2) == 0 ? text + 2 : text;
  return g_ascii_string_to_signed(digits, base, 0, G_MAXINT64, out_number, NULL) ||
         tn_fail(error, TN_ERROR_USAGE,
                 base == 16 ? _("“%s” is not an address") : _("“%s” is not a number"), text);
}

static gboolean parse_value(TnFacet facet, const char *text, TnRecording *recording,
                            gint64 *out_value, GError **error) {
  switch (facet) {
  case TN_FACET_MEASURE:
    return parse_measure(text, out_value, error);
  case TN_FACET_START_NS:
  case TN_FACET_END_NS:
    return parse_instant(recording, text, out_value, error);
  case TN_FACET_MIN_SIZE:
  case TN_FACET_MAX_SIZE:
    return tn_parse_bytes(text, out_value) ||
           tn_fail(error, TN_ERROR_USAGE, _("“%s” is not a size, such as 85000 or 2MB"), text);
  case TN_FACET_MIN_AGE_NS:
  case TN_FACET_MAX_AGE_NS:
    return tn_parse_time(text, out_value) ||
           tn_fail(error, TN_ERROR_USAGE, _("“%s” is not a time, such as 1.5 or 250ms"), text);
  case TN_FACET_MIN_ADDRESS:
  case TN_FACET_MAX_ADDRESS:
  case TN_FACET_OBJECT:
    return parse_number(text, 16, out_value, error);
  case TN_FACET_GENERATION:
    return parse_name(g_ascii_strncasecmp(text, "gen", 3) == 0 ? text + 3 : text, generation_names,
                      out_value, error);
  case TN_FACET_FATE:
    return parse_name(text, fate_names, out_value, error);
  default:
    return parse_number(text, 10, out_value, error);
  }
}

gboolean tn_selection_parse(TnSelection *self, TnFacet facet, const char *text,
                            TnRecording *recording, GError **error) {
  gint64 value = 0;
  if (facet >= TN_FACET_TYPE)
    tn_selection_add_pattern(self, facet, text);
  else if (parse_value(facet, text, recording, &value, error))
    tn_selection_set(self, facet, value);
  else
    return FALSE;
  return TRUE;
}

static gboolean starts_range(TnFacet facet) {
  return facet == TN_FACET_START_NS || facet == TN_FACET_MIN_SIZE || facet == TN_FACET_MIN_AGE_NS ||
         facet == TN_FACET_MIN_ADDRESS;
}

static char *describe_value(TnFacet facet, gint64 value, TnRecording *recording) {
  const TnOutline *outline = tn_recording_get_outline(recording);
  for (guint i = 0; facet == TN_FACET_START_NS && i < outline->n_marks; i++)
    if (outline->marks[i].time_ns == value)
      return g_strdup_printf(_("“%s”"), outline->marks[i].text);
  if (facet == TN_FACET_MIN_ADDRESS)
    return tn_format_address(value);
  if (facet != TN_FACET_MIN_SIZE)
    return tn_format_time(value);
  gboolean is_class_edge = value >= 1024 && (value & (value - 1)) == 0;
  return is_class_edge ? tn_format_binary_bytes(value) : tn_format_bytes(value);
}

static char *describe_range(const TnSelection *self, TnFacet facet, TnRecording *recording) {
  const char *title = facet == TN_FACET_START_NS     ? _("Time")
                      : facet == TN_FACET_MIN_SIZE   ? _("Size")
                      : facet == TN_FACET_MIN_AGE_NS ? _("Age")
                                                     : _("Address");
  g_autofree char *start = describe_value(facet, tn_selection_get(self, facet, 0), recording);
  g_autofree char *end = describe_value(facet, tn_selection_get(self, facet + 1, 0), recording);
  if (!tn_selection_has(self, facet + 1))
    return g_strdup_printf(_("%s from %s"), title, start);
  if (!tn_selection_has(self, facet))
    return g_strdup_printf(_("%s up to %s"), title, end);
  return g_strdup_printf(_("%s %s to %s"), title, start, end);
}

static char *describe_patterns(const TnSelection *self, TnFacet facet) {
  const char *const *patterns = tn_selection_get_patterns(self, facet);
  GString *text = g_string_new(NULL);
  for (guint i = 0; patterns[i] != NULL && i < MAX_PATTERNS_SHOWN; i++) {
    gboolean excluded = patterns[i][0] == '!';
    const char *name = patterns[i] + excluded;
    g_autofree char *shown = strpbrk(name, "*?:") != NULL ? g_strdup(name)
                             : facet == TN_FACET_TYPE     ? tn_shorten_type_name(name)
                                                          : tn_shorten_function_name(name);
    g_string_append(text, i > 0 ? ", " : "");
    g_string_append_printf(text, excluded ? _("not %s") : "%s", shown);
  }
  guint n_patterns = g_strv_length((char **)patterns);
  if (n_patterns > MAX_PATTERNS_SHOWN)
    g_string_append_printf(text, _(" and %u more"), n_patterns - MAX_PATTERNS_SHOWN);
  g_autofree char *list = g_string_free(text, FALSE);
  return g_strdup_printf(facet == TN_FACET_TYPE ? _("Type: %s") : _("Method: %s"), list);
}

static char *describe_stack(guint64 stack, TnRecording *recording) {
  const TnNames *names = tn_recording_get_names(recording, NULL);
  if (names == NULL || stack == 0 || stack >= names->n_frames)
    return g_strdup(_("One call path"));
  g_autofree char *name = tn_shorten_function_name(tn_names_get_function(names, stack)->name);
  return g_strdup_printf(_("Path to %s"), name);
}

static char *describe_facet(const TnSelection *self, TnFacet facet, TnRecording *recording) {
  static const char *const fates[] = {N_("Freed"), N_("Surviving"), N_("Not yet collected")};
  long value = tn_selection_get(self, facet, 0);
  switch (facet) {
  case TN_FACET_MEASURE:
    return g_strdup(_(tn_measure_get_info(CLAMP(value, 0, TN_N_MEASURES - 1))->title));
  case TN_FACET_GENERATION:
    return g_strdup(tn_generation_get_title(value));
  case TN_FACET_THREAD:
    return g_strdup_printf(_("Thread %ld"), value);
  case TN_FACET_STACK:
    return describe_stack(value, recording);
  case TN_FACET_SNAPSHOT:
    return g_strdup_printf(_("Snapshot %ld"), value);
  case TN_FACET_NEW_SINCE:
    return g_strdup_printf(_("New since snapshot %ld"), value);
  case TN_FACET_OBJECT:
    return g_strdup_printf(_("Object 0x%lx"), value);
  case TN_FACET_FINALIZABLE:
    return g_strdup(_("Finalizable"));
  case TN_FACET_FATE:
    return g_strdup(_(fates[CLAMP(value, 0, TN_FATE_UNCOLLECTED)]));
  case TN_FACET_TYPE:
  case TN_FACET_FUNCTION:
    return describe_patterns(self, facet);
  default:
    return describe_range(self, facet, recording);
  }
}

static void clear_chip(gpointer chip) {
  g_free(((TnChip *)chip)->label);
}

GArray *tn_selection_list_chips(const TnSelection *self, TnRecording *recording) {
  GArray *chips = g_array_new(FALSE, FALSE, sizeof(TnChip));
  g_array_set_clear_func(chips, clear_chip);
  for (TnFacet facet = TN_FACET_NONE + 1; facet < TN_N_FACETS; facet += 1 + starts_range(facet))
    if (tn_selection_has(self, facet) || tn_selection_has(self, facet + starts_range(facet)))
      g_array_append_vals(chips, &(TnChip){facet, describe_facet(self, facet, recording)}, 1);
  return chips;
}

void tn_selection_remove_chip(TnSelection *self, TnFacet facet) {
  tn_selection_unset(self, facet);
  tn_selection_unset(self, facet + starts_range(facet));
}
