#include "charts/population/object-detail.h"

#include <glib/gi18n.h>

#include "analysis/units.h"

void tn_detail_add(GString *detail, const char *title, char *value) {
  if (detail->len > 0)
    g_string_append_c(detail, '\n');
  g_string_append_printf(detail, _("%s: %s"), title, value);
  g_free(value);
}

void tn_detail_add_object(GString *detail, const TnNames *names, TnSiteId site, guint64 address,
                          TnGeneration generation, gint64 age_ns) {
  tn_detail_add(detail, _("Address"), g_strdup_printf("0x%" G_GINT64_MODIFIER "x", address));
  tn_detail_add(detail, _("Size"), tn_format_bytes((gint64)names->sites[site].size_bytes));
  if (generation != TN_GENERATION_UNKNOWN)
    tn_detail_add(detail, _("In"), g_strdup(tn_generation_get_title(generation)));
  if (age_ns != TN_UNKNOWN)
    tn_detail_add(detail, _("Age"), tn_format_time(age_ns));
  TnStackId stack = names->sites[site].stack;
  if (stack != 0)
    tn_detail_add(detail, _("Allocated by"),
                  tn_shorten_function_name(names->functions[names->frames[stack].function].name));
}
