/* One page with the main reports, which needs no script, no network and no other file. */
#include <glib/gi18n.h>

#include "analysis/table-output.h"
#include "exports/export.h"
#include "reports/report.h"

#define MAX_ROWS 20
#define CHART_WIDTH 1000
#define CHART_HEIGHT 440
#define CHART_SCALE 2

static const char *const report_names[] = {
    "summary", "inspections", "allocations", "lifetimes", "allocation-graph", "flame", "functions",
    "stacks",  "heap",        "diff",        "memory",    "gc-findings",      "gcs",   "marks",
};

static const char head[] =
    "<!DOCTYPE html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n"
    "<meta http-equiv=\"Content-Security-Policy\""
    " content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
    "<style>\n"
    ":root { color-scheme: light dark; --line: #8883; }\n"
    "body { font: 15px/1.45 system-ui, sans-serif; max-width: 1000px; margin: 2em auto;"
    " padding: 0 1em; }\n"
    "@media (prefers-color-scheme: dark) { body { background: #1e1e1e; } }\n"
    "h2 { margin: 2em 0 0; }\n"
    "h2 + p, .note { margin: .3em 0 1em; opacity: .7; }\n"
    "nav a { margin-right: .8em; white-space: nowrap; }\n"
    "img { width: 100%; }\n"
    "table { border-collapse: collapse; min-width: 50%; font-size: 14px; }\n"
    "td, th { border-bottom: 1px solid var(--line); padding: .3em .6em; text-align: left;"
    " vertical-align: top; }\n"
    "td { overflow-wrap: anywhere; }\n"
    ".figure { text-align: right; font-variant-numeric: tabular-nums; }\n"
    "td.figure { white-space: nowrap; }\n"
    "</style>\n";

static char *dup_picture_uri(TnChart *chart, gboolean dark) {
  TnPalette palette = tn_palette_for_style(dark);
  g_autoptr(GByteArray) png =
      tn_chart_dup_png(chart, CHART_WIDTH, CHART_HEIGHT, CHART_SCALE, &palette);
  g_autofree char *encoded = g_base64_encode(png->data, png->len);
  return g_strconcat("data:image/png;base64,", encoded, NULL);
}

static gboolean append_chart(GString *page, const TnReport *report, const TnQuery *query,
                             TnTable *table, GError **error) {
  GError *failure = NULL;
  g_autoptr(TnChart) chart = report->new_chart(query, table, &failure);
  if (chart == NULL) {
    if (failure != NULL)
      g_propagate_error(error, failure);
    return failure == NULL;
  }
  g_autofree char *light = dup_picture_uri(chart, FALSE);
  g_autofree char *dark = dup_picture_uri(chart, TRUE);
  g_string_append_printf(page,
                         "<picture><source media=\"(prefers-color-scheme: dark)\" srcset=\"%s\">"
                         "<img src=\"%s\"",
                         dark, light);
  tn_html_append_line(page, " alt=\"", _(report->title), "\"></picture>\n");
  return TRUE;
}

static gboolean append_section(GString *page, const TnReport *report, const TnQuery *query,
                               TnTable *table, GError **error) {
  g_string_append_printf(page, "<section id=\"%s\">\n", report->name);
  tn_html_append_line(page, "<h2>", _(report->title), "</h2>\n");
  tn_html_append_line(page, "<p>", _(report->description), "</p>\n");
  if (report->new_chart != NULL && !append_chart(page, report, query, table, error))
    return FALSE;
  tn_table_append_html(table, report->flags & TN_REPORT_CHART_FIRST ? 0 : MAX_ROWS, page);
  g_string_append(page, "</section>\n");
  return TRUE;
}

static void append_title(GString *page, const TnQuery *query) {
  g_autofree char *title = tn_export_dup_title(query->recording, _("Memory report"), FALSE);
  tn_html_append_line(page, "<title>", title, "</title>\n</head>\n<body>\n");
  tn_html_append_line(page, "<h1>", title, "</h1>\n");
  g_autoptr(GArray) chips = tn_selection_list_chips(query->selection, query->recording);
  for (guint i = 0; i < chips->len; i++)
    tn_html_append_line(page, "<p class=\"note\">", g_array_index(chips, TnChip, i).label,
                        "</p>\n");
}

static gboolean write_html(const TnQuery *query, GOutputStream *out, GError **error) {
  g_autoptr(GString) page = g_string_new(head);
  g_autoptr(GString) sections = g_string_new("</nav>\n");
  append_title(page, query);
  g_string_append(page, "<nav>\n");
  for (gsize i = 0; i < G_N_ELEMENTS(report_names); i++) {
    const TnReport *report = tn_report_find(report_names[i]);
    g_autoptr(GError) failure = NULL;
    g_autoptr(TnTable) table = tn_report_run(report, query, &failure);
    if (table != NULL && tn_table_get_n_rows(table) > 0 &&
        append_section(sections, report, query, table, &failure)) {
      g_string_append_printf(page, "<a href=\"#%s\">", report->name);
      tn_html_append_line(page, "", _(report->title), "</a>\n");
    } else if (failure != NULL && !g_error_matches(failure, TN_ERROR, TN_ERROR_ABSENT)) {
      g_propagate_error(error, g_steal_pointer(&failure));
      return FALSE;
    }
  }
  g_string_append(sections, "</body>\n</html>\n");
  return tn_export_drain(query, page, out, error) && tn_export_drain(query, sections, out, error);
}

const TnExport tn_export_html = {"html", N_("Report as one web page"), ".html", 0, write_html};
