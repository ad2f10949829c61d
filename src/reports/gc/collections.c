/* Why the GC ran, and why it paused for as long as it did. */
#include <glib/gi18n.h>

#include "analysis/gc/findings.h"
#include "analysis/gc/gc-table.h"
#include "analysis/gc/pauses.h"
#include "charts/base/ranking-chart.h"
#include "charts/gc/gc-chart.h"
#include "reports/report.h"

const TnReport tn_report_gc_findings = {
    .name = "gc-findings",
    .title = N_("GC Findings"),
    .description = N_("What makes the collector pause, and what to do about it"),
    .section = TN_SECTION_RUNTIME,
    .position = 10,
    .needs = TN_CONTENTS_COLLECTIONS,
    .opens = "gcs",
    .new_table = tn_gc_findings_new_table,
};

static const TnOption columns_option = {
    "columns", N_("Columns"),
    (const TnChoice[]){
        [TN_GC_COLUMNS_OVERVIEW] = {"overview", N_("Overview")},
        [TN_GC_COLUMNS_CAUSES] = {"causes", N_("Causes")},
        [TN_GC_COLUMNS_PHASES] = {"phases", N_("Phases of the Pause")},
        [TN_GC_COLUMNS_GENERATIONS] = {"generations", N_("Sizes by Generation")},
        [TN_GC_COLUMNS_HEAP] = {"heap", N_("Pinning and Fragmentation")},
        [TN_GC_COLUMNS_ALL] = {"all", N_("All Columns")},
        {NULL},
    }};

static TnTable *new_collections_table(const TnQuery *query, GError **error) {
  return tn_gc_table_new(query, tn_option_get_choice(&columns_option, query->selection), error);
}

const TnReport tn_report_gcs = {
    .name = "gcs",
    .title = N_("Collections"),
    .description = N_("Each collection, with its reason, its pause and what it kept"),
    .section = TN_SECTION_RUNTIME,
    .position = 20,
    .needs = TN_CONTENTS_COLLECTIONS,
    .options = (const TnOption *const[]){&columns_option, NULL},
    .new_table = new_collections_table,
    .new_chart = tn_gc_chart_new,
};

static const TnOption grouping_option = {
    "pauses-by", N_("Group"),
    (const TnChoice[]){
        [TN_PAUSES_BY_GENERATION] = {"generation", N_("By Generation")},
        [TN_PAUSES_BY_PHASE] = {"phase", N_("By Phase")},
        [TN_PAUSES_BY_REASON] = {"reason", N_("By Reason")},
        [TN_PAUSES_BY_HEAP] = {"heap", N_("By Server Heap")},
        {NULL},
    }};

static TnTable *new_pauses_table(const TnQuery *query, GError **error) {
  return tn_pauses_new_table(query, tn_option_get_choice(&grouping_option, query->selection),
                             error);
}

static TnChart *new_pauses_chart(const TnQuery *query, TnTable *table, GError **error) {
  return tn_option_get_choice(&grouping_option, query->selection) == TN_PAUSES_BY_GENERATION
             ? tn_pause_histogram_new(table)
             : tn_ranking_chart_new(query, table, error);
}

const TnReport tn_report_pauses = {
    .name = "pauses",
    .title = N_("Pauses"),
    .description = N_("How long the collector's pauses are, and where their time goes"),
    .section = TN_SECTION_RUNTIME,
    .position = 30,
    .needs = TN_CONTENTS_COLLECTIONS,
    .options = (const TnOption *const[]){&grouping_option, NULL},
    .new_table = new_pauses_table,
    .new_chart = new_pauses_chart,
};
