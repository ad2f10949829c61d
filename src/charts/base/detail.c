#include "charts/base/detail.h"

#include <glib/gi18n.h>

#include "analysis/units.h"

void tn_detail_add(GString *detail, const char *title, char *value) {
  if (detail->len > 0)
    g_string_append_c(detail, '\n');
  g_string_append_printf(detail, _("%s: %s"), title, value);
  g_free(value);
}

void tn_detail_add_cell(GString *detail, const TnTable *table, guint row, guint column) {
  tn_detail_add(detail, _(tn_table_get_column(table, column)->title),
                tn_table_format_cell(table, row, column));
}

void tn_detail_add_object(GString *detail, const TnNames *names, TnSiteId site, guint64 address,
                          TnGeneration generation, gint64 age_ns) {
  tn_detail_add(detail, _("Address"), tn_format_address(address));
  tn_detail_add(detail, _("Size"), tn_format_bytes((gint64)names->sites[site].size_bytes));
  if (generation != TN_GENERATION_UNKNOWN)
    tn_detail_add(detail, _("In"), g_strdup(tn_generation_get_title(generation)));
  if (age_ns != TN_UNKNOWN)
    tn_detail_add(detail, _("Age"), tn_format_time(age_ns));
  TnStackId stack = names->sites[site].stack;
  if (stack != 0)
    tn_detail_add(detail, _("Allocated by"),
                  tn_shorten_function_name(tn_names_get_function(names, stack)->name));
}
