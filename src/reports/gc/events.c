/* What a trace's events show besides collections. */
#include <glib/gi18n.h>

#include "analysis/gc/events.h"
#include "analysis/gc/lanes.h"
#include "charts/gc/lanes-chart.h"
#include "reports/report.h"

const TnReport tn_report_threads = {
    .name = "threads",
    .title = N_("Threads"),
    .description = N_("When each thread ran, allocated, compiled, threw, waited or was paused"),
    .section = TN_SECTION_RUNTIME,
    .position = 40,
    .flags = TN_REPORT_CHART_FIRST,
    .needs = TN_CONTENTS_EVENTS | TN_CONTENTS_ANY_ALLOCATIONS,
    .new_table = tn_lanes_new_table,
    .new_chart = tn_lanes_chart_new,
};

static const TnOption list_option = {
    "list", N_("List Each Event"),
    (const TnChoice[]){{"no", N_("Counts")}, {"yes", N_("Each Event")}, {NULL}}};
static const TnOption search_option = {"search", N_("Search names and fields")};
static const TnOption limit_option = {"first", N_("Most events to list")};

static TnTable *new_events_table(const TnQuery *query, GError **error) {
  const char *search = tn_selection_get_option(query->selection, search_option.key);
  const char *limit_text = tn_selection_get_option(query->selection, limit_option.key);
  gint64 limit = TN_UNKNOWN;
  if (limit_text != NULL && *limit_text != '\0' &&
      !g_ascii_string_to_signed(limit_text, 10, 1, G_MAXINT32, &limit, NULL)) {
    tn_fail(error, TN_ERROR_USAGE, _("“%s” is not a number of events"), limit_text);
    return NULL;
  }
  return tn_option_get_choice(&list_option, query->selection) || limit != TN_UNKNOWN
             ? tn_events_new_list(query, search, limit, error)
             : tn_events_new_counts(query, search, error);
}

const TnReport tn_report_events = {
    .name = "events",
    .title = N_("Events"),
    .description = N_("Every event, with its fields"),
    .section = TN_SECTION_RUNTIME,
    .position = 50,
    .needs = TN_CONTENTS_EVENTS,
    .options = (const TnOption *const[]){&list_option, &search_option, &limit_option, NULL},
    .new_table = new_events_table,
};

const TnReport tn_report_summary_table = {
    .name = "summary-table",
    .title = N_("Visual Studio Summary"),
    .description = N_("The rows of a VSPerfReport summary, as it gives them"),
    .section = TN_SECTION_OVERVIEW,
    .position = 90,
    .needs = TN_CONTENTS_SUMMARY_TABLE,
    .new_table = tn_events_new_summary_table,
};
