#include "analysis/population/histogram.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/population/population.h"
#include "analysis/units.h"
#include "base/order.h"

#define MAX_CLASSES 100000
#define AUTOMATIC_CLASSES 40
#define PAGE_CLASSES 32
#define DATA_KEY "histogram"

/* Most types fall in few classes, so each has pages of them, made on demand. */
typedef struct {
  TnHistogram *histogram;
  TnWeight ***pages_by_type;
  guint n_pages;
} Counter;

static TnHistogram *new_histogram(TnMeasure measure, const TnNames *names) {
  TnHistogram *self = g_new0(TnHistogram, 1);
  self->measure = measure;
  self->names = names;
  self->edges = g_array_new(FALSE, FALSE, sizeof(gint64));
  self->cells = g_array_new(FALSE, FALSE, sizeof(TnHistogramCell));
  g_array_append_val(self->edges, (gint64){0});
  return self;
}

void tn_histogram_free(TnHistogram *self) {
  g_array_unref(self->edges);
  g_array_unref(self->cells);
  g_clear_pointer(&self->titles, g_ptr_array_unref);
  g_free(self);
}

static gint64 get_last_edge(const TnHistogram *self) {
  return tn_histogram_get_edge(self, self->edges->len - 1);
}

static gboolean add_edge(TnHistogram *self, gint64 edge) {
  if (edge <= get_last_edge(self))
    return FALSE;
  g_array_append_val(self->edges, edge);
  return TRUE;
}

static Counter start_counting(TnHistogram *histogram) {
  return (Counter){histogram, g_new0(TnWeight **, histogram->names->n_types),
                   histogram->edges->len / PAGE_CLASSES + 1};
}

static guint find_class(const Counter *self, gint64 value) {
  const gint64 *edges = (const gint64 *)self->histogram->edges->data;
  guint first = 0;
  for (guint length = self->histogram->edges->len - 1; length > 1; length -= length / 2)
    first += edges[first + length / 2] <= value ? length / 2 : 0;
  return first;
}

static void count(Counter *self, TnSiteId site, gint64 value, const TnWeight *weight) {
  const TnNames *names = self->histogram->names;
  guint class = find_class(self, value);
  TnWeight ***pages = &self->pages_by_type[names->types[names->sites[site].type].group];
  if (*pages == NULL)
    *pages = g_new0(TnWeight *, self->n_pages);
  TnWeight **page = &(*pages)[class / PAGE_CLASSES];
  if (*page == NULL)
    *page = g_new0(TnWeight, PAGE_CLASSES);
  tn_weight_add(&(*page)[class % PAGE_CLASSES], weight);
}

static int compare_cells(gconstpointer first, gconstpointer second) {
  const TnHistogramCell *a = first;
  const TnHistogramCell *b = second;
  if (a->class != b->class)
    return TN_COMPARE(a->class, b->class);
  return TN_COMPARE(b->weight.amount, a->weight.amount);
}

static void finish_counting(Counter *self) {
  TnHistogram *histogram = self->histogram;
  for (TnTypeId type = 0; type < histogram->names->n_types; type++) {
    TnWeight **pages = self->pages_by_type[type];
    for (guint page = 0; pages != NULL && page < self->n_pages; page++) {
      for (guint i = 0; pages[page] != NULL && i < PAGE_CLASSES; i++) {
        TnHistogramCell cell = {page * PAGE_CLASSES + i, type, pages[page][i]};
        if (cell.weight.count == 0 && cell.weight.amount == 0)
          continue;
        g_array_append_val(histogram->cells, cell);
        tn_weight_add(&histogram->total, &cell.weight);
      }
      g_free(pages[page]);
    }
    g_free(pages);
  }
  g_free(self->pages_by_type);
  g_array_sort(histogram->cells, compare_cells);
}

TnHistogram *tn_histogram_new_by_size(const TnQuery *query, TnMeasure measure, guint steps,
                                      GError **error) {
  g_autoptr(TnWeights) weights = tn_weights_new(query, measure, error);
  if (weights == NULL)
    return NULL;
  const TnNames *names = weights->names;
  TnHistogram *self = new_histogram(measure, names);
  for (guint step = 3 * steps; step <= 48 * steps; step++)
    add_edge(self, (gint64)ceil(exp2((double)step / steps)));

  Counter counter = start_counting(self);
  for (TnSiteId site = 0; site < names->n_sites; site++) {
    const TnWeight *weight = &weights->by_site[site];
    if (weight->count != 0 || weight->amount != 0)
      count(&counter, site, (gint64)MIN(names->sites[site].size_bytes, G_MAXINT64), weight);
  }
  finish_counting(&counter);
  return self;
}

/* What was allocated in the tick that a mark starts comes after the mark. */
static void add_mark_edges(TnHistogram *self, const TnFilter *filter) {
  const TnOutline *outline = filter->outline;
  gint64 now_ns = CLAMP(filter->now_ns, 0, G_MAXINT64 / 4);
  self->titles = g_ptr_array_new_with_free_func(g_free);
  const char *earliest = NULL;
  for (guint i = outline->n_marks; i-- > 0;) {
    const TnMark *mark = &outline->marks[i];
    if (mark->time_ns >= now_ns ||
        (filter->first_sight_ns > 0 && mark->time_ns <= filter->first_sight_ns))
      continue;
    earliest = mark->text;
    if (add_edge(self, now_ns - mark->time_ns + 1))
      g_ptr_array_add(self->titles, g_strdup_printf(_("After “%s”"), mark->text));
  }
  if (add_edge(self, now_ns + 1))
    g_ptr_array_add(self->titles, earliest != NULL ? g_strdup_printf(_("Before “%s”"), earliest)
                                                   : g_strdup(_("Before any mark")));
}

static gboolean add_age_edges(TnHistogram *self, const TnFilter *filter, gint64 step_ns,
                              GError **error) {
  /* Objects allocated in a range may be freed long after it. */
  gint64 oldest_ns = self->measure == TN_MEASURE_ALLOCATED
                         ? MAX(filter->outline->duration_ns, filter->now_ns)
                         : filter->now_ns;
  oldest_ns = CLAMP(oldest_ns - filter->first_sight_ns, 0, G_MAXINT64 / 4);
  if (step_ns == TN_AGE_STEP_MARKS) {
    add_mark_edges(self, filter);
    return TRUE;
  }
  oldest_ns = CLAMP(filter->max_age_ns, 0, oldest_ns);
  if (step_ns == TN_AGE_STEP_DOUBLING) {
    for (gint64 edge = 1000000; get_last_edge(self) <= oldest_ns; edge *= 2)
      add_edge(self, edge);
    return TRUE;
  }
  gint64 youngest_ns = CLAMP(filter->min_age_ns, 0, oldest_ns);
  if (step_ns == TN_AGE_STEP_AUTOMATIC)
    step_ns = tn_population_choose_step_ns(oldest_ns - youngest_ns, AUTOMATIC_CLASSES);
  if ((oldest_ns - youngest_ns) / step_ns >= MAX_CLASSES) {
    g_autofree char *step = tn_format_time(step_ns);
    return tn_fail(error, TN_ERROR_LIMIT,
                   _("Steps of %s make more than %d bars for this recording: choose longer ones"),
                   step, MAX_CLASSES);
  }
  add_edge(self, youngest_ns / step_ns * step_ns);
  while (get_last_edge(self) <= oldest_ns)
    add_edge(self, get_last_edge(self) + step_ns);
  return TRUE;
}

static guint find_age_class(const TnFact *fact, gpointer counter) {
  return find_class(counter, fact->age_ns);
}

static void count_ages(const TnFact *facts, gsize n_facts, gpointer counter) {
  for (gsize i = 0; i < n_facts; i++)
    count(counter, facts[i].site, facts[i].age_ns, &facts[i].weight);
}

TnHistogram *tn_histogram_new_by_age(const TnQuery *query, TnMeasure measure, gint64 step_ns,
                                     GError **error) {
  g_autoptr(TnFilter) filter = tn_filter_new(query, measure, error);
  if (filter == NULL)
    return NULL;
  g_autoptr(TnHistogram) self = new_histogram(measure, filter->names);
  self->by_age = TRUE;
  if (!add_age_edges(self, filter, step_ns, error))
    return NULL;
  Counter counter = start_counting(self);
  gboolean scanned = tn_facts_scan_merged(query, measure, &(TnMerging){find_age_class}, count_ages,
                                          &counter, error);
  finish_counting(&counter);
  return scanned ? g_steal_pointer(&self) : NULL;
}

TnTable *tn_histogram_into_table(TnHistogram *self, TnRecording *recording) {
  enum { MIN, MAX, TITLE, TYPE, OBJECTS, BYTES, SHARE, N_COLUMNS };
  TnColumn columns[N_COLUMNS] = {
      {"min_size", N_("Size From"), TN_CELL_BYTES, TN_COLUMN_BINARY, TN_FACET_MIN_SIZE},
      {"max_size", N_("Size Below"), TN_CELL_BYTES, TN_COLUMN_BINARY, TN_FACET_MAX_SIZE},
      {"allocated", N_("Allocated"), TN_CELL_TEXT, self->titles != NULL ? 0 : TN_COLUMN_HIDDEN},
      {"type", N_("Type"), TN_CELL_TEXT, 0, TN_FACET_TYPE},
      {"objects", N_("Objects"), TN_CELL_COUNT, TN_COLUMN_ESTIMATE},
      {"bytes", N_("Bytes"), TN_CELL_BYTES, TN_COLUMN_WEIGHT | TN_COLUMN_ESTIMATE},
      {"share", N_("Share"), TN_CELL_SHARE, TN_COLUMN_ESTIMATE},
  };
  if (self->by_age) {
    columns[MIN] = (TnColumn){"min_age_ms", N_("Age From"), TN_CELL_TIME, 0, TN_FACET_MIN_AGE_NS};
    columns[MAX] = (TnColumn){"max_age_ms", N_("Age Below"), TN_CELL_TIME, 0, TN_FACET_MAX_AGE_NS};
  }
  TnTable *table = tn_table_new(recording, columns, N_COLUMNS);
  for (guint i = 0; i < self->cells->len; i++) {
    const TnHistogramCell *cell = &g_array_index(self->cells, TnHistogramCell, i);
    TnCell cells[N_COLUMNS] = {
        [MIN].integer = tn_histogram_get_edge(self, cell->class),
        [MAX].integer = tn_histogram_get_edge(self, cell->class + 1),
        [TITLE].text = self->titles != NULL ? self->titles->pdata[cell->class] : NULL,
        [TYPE].text = self->names->types[cell->type].name,
        [OBJECTS].integer = cell->weight.count > 0 ? (gint64)cell->weight.count : TN_UNKNOWN,
        [BYTES].integer = (gint64)cell->weight.amount,
        [SHARE].real = (double)cell->weight.amount / (double)self->total.amount,
    };
    tn_table_add_row(table, cells);
  }
  tn_table_sort(table, BYTES, TRUE);
  tn_table_set_measure(table, self->measure, &self->total);
  tn_table_set_data(table, DATA_KEY, self, (GDestroyNotify)tn_histogram_free);
  return table;
}

const TnHistogram *tn_histogram_from_table(const TnTable *table) {
  return tn_table_get_data(table, DATA_KEY);
}
