/* The views of the whole run. */
#include <glib/gi18n.h>

#include "analysis/population/address-history.h"
#include "analysis/population/timeline.h"
#include "charts/population/population-charts.h"
#include "reports/report.h"

static const TnOption born_option = {
    "allocated-in",
    N_("Allocated In"),
    (const TnChoice[]){
        {"run", N_("All Objects")}, {"range", N_("Allocated in the Selected Time")}, {NULL}},
};

static const TnOption layers_option = {
    "layers",
    N_("Layers"),
    (const TnChoice[]){{"generations", N_("By Generation")}, {"types", N_("By Type")}, {NULL}},
};

static gboolean is_range_only(const TnQuery *query) {
  return tn_option_get_choice(&born_option, query->selection) == 1;
}

static TnTable *new_timeline_table(const TnQuery *query, GError **error) {
  gboolean by_type = tn_option_get_choice(&layers_option, query->selection) == 1;
  return tn_timeline_new_table(query,
                               (is_range_only(query) ? TN_TIMELINE_RANGE_ONLY : 0) |
                                   (by_type ? TN_TIMELINE_BY_TYPE : 0),
                               error);
}

/* Other reports borrow this chart, and pass their own table. */
static TnChart *new_timeline_chart(const TnQuery *query, TnTable *table, GError **error) {
  g_autoptr(TnTable) own = table != NULL && tn_timeline_from_table(table) != NULL
                               ? tn_table_ref(table)
                               : new_timeline_table(query, error);
  return own != NULL ? tn_timeline_chart_new(query, own, error) : NULL;
}

const TnReport tn_report_timeline = {
    .name = "timeline",
    .title = N_("Timeline"),
    .description = N_("How the heap grew, and when it was collected"),
    .section = TN_SECTION_OVERVIEW,
    .position = 20,
    .flags = TN_REPORT_CHART_FIRST,
    .needs = TN_CONTENTS_ANY_ALLOCATIONS | TN_CONTENTS_COLLECTIONS,
    .options = (const TnOption *const[]){&layers_option, &born_option, NULL},
    .new_table = new_timeline_table,
    .new_chart = new_timeline_chart,
};

static TnTable *new_address_table(const TnQuery *query, GError **error) {
  return tn_address_history_new_table(query, is_range_only(query), error);
}

const TnReport tn_report_address_timeline = {
    .name = "address-timeline",
    .title = N_("Addresses over Time"),
    .description = N_("What lay where in memory, as collections freed and moved it"),
    .section = TN_SECTION_OBJECTS,
    .position = 60,
    .flags = TN_REPORT_CHART_FIRST,
    .needs = TN_CONTENTS_ALLOCATIONS,
    .options = (const TnOption *const[]){&born_option, NULL},
    .new_table = new_address_table,
    .new_chart = tn_address_history_chart_new,
};
