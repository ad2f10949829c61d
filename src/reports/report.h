/* A report is a view: `tenure report NAME` prints its table, `tenure export svg --chart NAME` draws
 * its chart, and the window shows both, under one selection. */
#pragma once

#include "charts/chart.h"

typedef struct {
  const char *value;
  const char *title; /* translatable */
} TnChoice;

/* A drop-down in the window, and --KEY VALUE on the command line. Without choices it takes any
 * text, and with the choices "no" and "yes" it is a switch, given as --KEY alone. */
typedef struct {
  const char *key;
  const char *title;       /* translatable */
  const TnChoice *choices; /* the first is the default; ends with a NULL value */
} TnOption;

/* The index of the selected choice. */
guint tn_option_get_choice(const TnOption *self, const TnSelection *selection);

typedef enum {
  TN_SECTION_OVERVIEW,
  TN_SECTION_OBJECTS, /* what was allocated, and what survives */
  TN_SECTION_STACKS,  /* who allocated or called */
  TN_SECTION_HEAP,    /* what keeps it alive */
  TN_SECTION_RUNTIME, /* collections, threads, events, loading */
  TN_SECTION_COMPARE,
  TN_SECTION_UNLISTED, /* for the command line only */
} TnSection;

typedef enum {
  TN_REPORT_BY_MEASURE = 1 << 0,     /* shows any measure */
  TN_REPORT_BY_OBJECTS = 1 << 1,     /* shows any measure that is of objects */
  TN_REPORT_BY_SNAPSHOT = 1 << 2,    /* shows the selected snapshot */
  TN_REPORT_TAKES_BASELINE = 1 << 3, /* can compare with a second recording */
  TN_REPORT_NEEDS_BASELINE = 1 << 4,
  TN_REPORT_CHART_FIRST = 1 << 5, /* the chart fills the page; the table is a click away */
  TN_REPORT_TIME_FIRST = 1 << 6,  /* its measure is that of tn_query_get_measure_time_first */
} TnReportFlags;

typedef struct {
  const char *name;
  const char *title;       /* translatable, as is `description` */
  const char *description; /* one line: the question that it answers */
  TnSection section;
  int position; /* within the section, in steps of 10 */
  TnReportFlags flags;
  TnContents needs;               /* any of these; 0 if it always has something to say */
  const TnOption *const *options; /* NULL-terminated, or NULL */
  const char *opens;              /* the report that a chosen row leads to; NULL to stay */
  TnTable *(*new_table)(const TnQuery *query, GError **error);
  /* NULL if it has no chart. The chart references what it needs, and outlives the query. */
  TnChart *(*new_chart)(const TnQuery *query, TnTable *table, GError **error);
  /* Without any of these it opens empty, though it may have data for another measure. */
  TnContents wants;
} TnReport;

/* By section and position; NULL-terminated. */
const TnReport *const *tn_reports_get_all(void);
const TnReport *tn_report_find(const char *name);

static inline gboolean tn_report_compares(const TnReport *self) {
  return (self->flags & (TN_REPORT_TAKES_BASELINE | TN_REPORT_NEEDS_BASELINE)) != 0;
}

/* Whether the query's recordings hold what it needs. */
gboolean tn_report_is_available(const TnReport *self, const TnQuery *query);
/* Whether they also hold what it wants. */
gboolean tn_report_is_suggested(const TnReport *self, const TnQuery *query);
/* Checks what the report needs, then makes its table. */
TnTable *tn_report_run(const TnReport *self, const TnQuery *query, GError **error);
