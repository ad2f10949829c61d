/* The views of one population of objects: by size, age, fate and address. */
#include <glib/gi18n.h>

#include "analysis/population/heap-layout.h"
#include "analysis/population/histogram.h"
#include "analysis/population/lifetimes.h"
#include "analysis/population/population.h"
#include "analysis/units.h"
#include "charts/population/population-charts.h"
#include "reports/report.h"

static const TnOption classes_option = {
    "classes",
    N_("Classes per Doubling"),
    (const TnChoice[]){{"1", N_("Coarse Classes")},
                       {"2", N_("Medium Classes")},
                       {"4", N_("Fine Classes")},
                       {"8", N_("Finest Classes")},
                       {NULL}},
};

static TnTable *new_sizes_table(const TnQuery *query, GError **error) {
  guint steps = 1U << tn_option_get_choice(&classes_option, query->selection);
  TnHistogram *histogram =
      tn_histogram_new_by_size(query, tn_population_get_measure(query), steps, error);
  return histogram != NULL ? tn_histogram_into_table(histogram, query->recording) : NULL;
}

const TnReport tn_report_sizes = {
    .name = "sizes",
    .title = N_("Sizes"),
    .description = N_("How large the objects are, by type"),
    .section = TN_SECTION_OBJECTS,
    .position = 20,
    .flags = TN_REPORT_BY_OBJECTS,
    .needs = TN_CONTENTS_ANY_ALLOCATIONS | TN_CONTENTS_SNAPSHOTS,
    .options = (const TnOption *const[]){&classes_option, NULL},
    .new_table = new_sizes_table,
    .new_chart = tn_class_chart_new,
};

static const TnOption step_option = {
    "step",
    N_("Step"),
    (const TnChoice[]){{"auto", N_("Automatic Steps")},
                       {"doubling", N_("Doubling Steps")},
                       {"marks", N_("Between Marks")},
                       {"10ms", N_("10 ms")},
                       {"50ms", N_("50 ms")},
                       {"100ms", N_("100 ms")},
                       {"200ms", N_("200 ms")},
                       {"500ms", N_("500 ms")},
                       {"1s", N_("1 s")},
                       {"2s", N_("2 s")},
                       {"5s", N_("5 s")},
                       {"10s", N_("10 s")},
                       {"20s", N_("20 s")},
                       {"50s", N_("50 s")},
                       {NULL}},
};

static const TnOption aged_option = {
    "age-of",
    N_("Age Of"),
    (const TnChoice[]){
        {"live", N_("Objects in the Heap")}, {"all", N_("All Objects, When Freed")}, {NULL}},
};

static TnTable *new_ages_table(const TnQuery *query, GError **error) {
  static const gint64 named_steps[] = {TN_AGE_STEP_AUTOMATIC, TN_AGE_STEP_DOUBLING,
                                       TN_AGE_STEP_MARKS};
  guint choice = tn_option_get_choice(&step_option, query->selection);
  gint64 step_ns = 0;
  if (choice < G_N_ELEMENTS(named_steps))
    step_ns = named_steps[choice];
  else
    tn_parse_time(step_option.choices[choice].value, &step_ns);

  TnMeasure measure = tn_population_get_heap_measure(query);
  if (tn_option_get_choice(&aged_option, query->selection) == 1) {
    if (step_ns == TN_AGE_STEP_MARKS) {
      tn_fail(error, TN_ERROR_USAGE,
              _("Only the objects in the heap can be aged between marks: choose another step"));
      return NULL;
    }
    measure = TN_MEASURE_ALLOCATED;
    step_ns = step_ns == TN_AGE_STEP_AUTOMATIC ? TN_AGE_STEP_DOUBLING : step_ns;
  }
  const TnOutline *outline = tn_recording_get_outline(query->recording);
  gboolean is_exact = (outline->contents & TN_CONTENTS_ALLOCATIONS) != 0;
  if (!is_exact && measure == TN_MEASURE_SNAPSHOT &&
      tn_selection_get(query->selection, TN_FACET_SNAPSHOT, outline->n_snapshots) == 1) {
    tn_fail(error, TN_ERROR_ABSENT,
            _("Nothing is known of ages at the first snapshot. Take or select a later one, or "
              "record the program from its start with “tenure run”."));
    return NULL;
  }
  TnHistogram *histogram = tn_histogram_new_by_age(query, measure, step_ns, error);
  if (histogram == NULL)
    return NULL;
  TnTable *table = tn_histogram_into_table(histogram, query->recording);
  if (!is_exact)
    tn_table_add_note(table, _("Not every allocation was recorded, so an age counts from the first "
                               "snapshot that had the object, which may be much older."));
  return table;
}

const TnReport tn_report_ages = {
    .name = "ages",
    .title = N_("Ages"),
    .description = N_("How old the objects in the heap are, by type"),
    .section = TN_SECTION_OBJECTS,
    .position = 40,
    .needs = TN_CONTENTS_SURVIVAL,
    .options = (const TnOption *const[]){&aged_option, &step_option, NULL},
    .new_table = new_ages_table,
    .new_chart = tn_class_chart_new,
    .wants = TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_SNAPSHOTS,
};

const TnReport tn_report_lifetimes = {
    .name = "lifetimes",
    .title = N_("Lifetimes"),
    .description = N_("What survives, and in which generation the rest is freed"),
    .section = TN_SECTION_OBJECTS,
    .position = 30,
    .needs = TN_CONTENTS_ALLOCATIONS,
    .new_table = tn_lifetimes_new_table,
    .new_chart = tn_lifetimes_chart_new,
};

static const TnOption rows_option = {
    "rows",
    N_("List"),
    (const TnChoice[]){{"ranges", N_("List Ranges")}, {"objects", N_("List Objects")}, {NULL}},
};

static TnTable *new_addresses_table(const TnQuery *query, GError **error) {
  return tn_heap_layout_new_table(query, tn_population_get_heap_measure(query),
                                  tn_option_get_choice(&rows_option, query->selection) == 1, error);
}

const TnReport tn_report_addresses = {
    .name = "addresses",
    .title = N_("Objects by Address"),
    .description = N_("Where the objects lie in memory, and the gaps between them"),
    .section = TN_SECTION_OBJECTS,
    .position = 50,
    .flags = TN_REPORT_CHART_FIRST,
    .needs = TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_SNAPSHOTS,
    .options = (const TnOption *const[]){&rows_option, NULL},
    .new_table = new_addresses_table,
    .new_chart = tn_heap_layout_chart_new,
};
