/* The CSV files of CLR Profiler's two histograms and its address view. */

#include <glib/gi18n.h>

#include "analysis/population/histogram.h"
#include "analysis/table-output.h"
#include "base/order.h"
#include "base/time-units.h"
#include "exports/clr-log/log-spelling.h"
#include "exports/export.h"

typedef struct {
  GOutputStream *out;
  GCancellable *cancellable;
  GError **error;
  gboolean failed;
} Sink;

static ssize_t write_to_sink(void *data, const char *bytes, size_t length) {
  Sink *sink = data;
  sink->failed = sink->failed || !g_output_stream_write_all(sink->out, bytes, length, NULL,
                                                            sink->cancellable, sink->error);
  return sink->failed ? 0 : (ssize_t)length;
}

static FILE *open_sink(Sink *sink) {
  return fopencookie(sink, "w", (cookie_io_functions_t){.write = write_to_sink});
}

static gboolean close_sink(FILE *csv) {
  gboolean failed = ferror(csv);
  return fclose(csv) == 0 && !failed;
}

static void write_title(FILE *csv, const TnQuery *query, const char *view, TnMeasure measure,
                        gboolean estimated) {
  gboolean incomplete = tn_recording_get_outline(query->recording)->losses[0] != NULL;
  fprintf(csv, "%s: %s%s%s\n", view, tn_measure_get_info(measure)->title,
          estimated ? " (from a sample)" : "", incomplete ? " (incomplete)" : "");
}

static void write_seconds(FILE *csv, gint64 time_ns) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  fputs(g_ascii_formatd(text, sizeof text, "%.6f", (double)time_ns / TN_NS_PER_S), csv);
}

static void write_type(FILE *csv, const TnNames *names, TnTypeId type) {
  g_autofree char *name = tn_log_spell_type(names->types[type].name);
  tn_csv_write_text(name, csv);
}

static void end_row(FILE *csv, const TnNames *names, TnTypeId type, const TnWeight *weight) {
  fprintf(csv, ",%" G_GUINT64_FORMAT ",%" G_GUINT64_FORMAT ",", weight->count, weight->amount);
  write_type(csv, names, type);
  fputc('\n', csv);
}

static void write_classes(FILE *csv, const TnHistogram *histogram) {
  const char *unit = histogram->by_age ? "Age" : "Size";
  fprintf(csv, "Min %s,Max %s,# Instances,Total Size,Type\n", unit, unit);
  for (guint i = 0; i < histogram->cells->len; i++) {
    const TnHistogramCell *cell = &g_array_index(histogram->cells, TnHistogramCell, i);
    gint64 start = tn_histogram_get_edge(histogram, cell->class);
    gint64 end = tn_histogram_get_edge(histogram, cell->class + 1);
    if (histogram->by_age) {
      write_seconds(csv, start);
      fputc(',', csv);
      write_seconds(csv, end);
    } else {
      fprintf(csv, "%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT, start, end - 1);
    }
    end_row(csv, histogram->names, cell->type, &cell->weight);
  }
}

static int compare_sizes(gconstpointer first, gconstpointer second, gpointer data) {
  const TnNames *names = data;
  const TnSite *a = &names->sites[*(const TnSiteId *)first],
               *b = &names->sites[*(const TnSiteId *)second];
  if (a->size_bytes != b->size_bytes)
    return TN_COMPARE(a->size_bytes, b->size_bytes);
  TnTypeId a_type = names->types[a->type].group, b_type = names->types[b->type].group;
  return TN_COMPARE(a_type, b_type);
}

static void write_raw_sizes(FILE *csv, const TnWeights *weights) {
  const TnNames *names = weights->names;
  g_autoptr(GArray) used = g_array_new(FALSE, FALSE, sizeof(TnSiteId));
  for (TnSiteId site = 0; site < names->n_sites; site++)
    if (weights->by_site[site].count > 0)
      g_array_append_val(used, site);
  g_array_sort_with_data(used, compare_sizes, (gpointer)names);
  fputs("Raw data:\nInstance Size,# Instances,Total Size,Type\n", csv);
  const TnSiteId *sites = (const TnSiteId *)used->data;
  for (guint i = 0; i < used->len;) {
    const TnSiteId *first = &sites[i];
    TnWeight sum = {0};
    for (; i < used->len && compare_sizes(first, &sites[i], (gpointer)names) == 0; i++)
      tn_weight_add(&sum, &weights->by_site[sites[i]]);
    fprintf(csv, "%" G_GUINT64_FORMAT, names->sites[*first].size_bytes);
    end_row(csv, names, names->sites[*first].type, &sum);
  }
}

static gboolean check_objects(TnMeasure measure, GError **error) {
  return tn_measure_get_info(measure)->of_objects ||
         tn_fail(error, TN_ERROR_USAGE, _("the measure “%s” does not count objects"),
                 tn_measure_get_info(measure)->name);
}

static gboolean write_sizes(const TnQuery *query, GOutputStream *out, GError **error) {
  TnMeasure measure = tn_query_get_measure(query);
  g_autoptr(TnHistogram) histogram =
      check_objects(measure, error) ? tn_histogram_new_by_size(query, measure, 1, error) : NULL;
  g_autoptr(TnWeights) weights = histogram != NULL ? tn_weights_new(query, measure, error) : NULL;
  if (weights == NULL)
    return FALSE;
  FILE *csv = open_sink(&(Sink){out, query->cancellable, error});
  write_title(csv, query, "Histogram by Size", measure, histogram->total.samples > 0);
  write_classes(csv, histogram);
  write_raw_sizes(csv, weights);
  return close_sink(csv);
}

/* These views are of objects that are alive, in a snapshot if one is chosen or nothing else is
 * known. */
static TnMeasure get_live_measure(const TnQuery *query) {
  TnContents followed = TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_SURVIVAL;
  return tn_query_get_measure(query) == TN_MEASURE_SNAPSHOT ||
                 tn_selection_has(query->selection, TN_FACET_SNAPSHOT) ||
                 (tn_recording_get_outline(query->recording)->contents & followed) != followed
             ? TN_MEASURE_SNAPSHOT
             : TN_MEASURE_LIVE;
}

static gboolean write_ages(const TnQuery *query, GOutputStream *out, GError **error) {
  TnMeasure measure = get_live_measure(query);
  g_autoptr(TnHistogram) histogram =
      tn_histogram_new_by_age(query, measure, TN_AGE_STEP_AUTOMATIC, error);
  if (histogram == NULL)
    return FALSE;
  FILE *csv = open_sink(&(Sink){out, query->cancellable, error});
  write_title(csv, query, "Histogram by Age", measure, histogram->total.samples > 0);
  write_classes(csv, histogram);
  return close_sink(csv);
}

typedef struct {
  guint64 address;
  gint64 age_ns;
  TnSiteId site;
  gboolean sampled;
} Placed;

static void keep_objects(const TnPlacedObject *objects, gsize n_objects, gpointer kept) {
  for (const TnPlacedObject *object = objects; object < objects + n_objects; object++) {
    Placed placed = {object->address, object->fact.age_ns, object->fact.site,
                     object->fact.weight.samples > 0};
    g_array_append_val(kept, placed);
  }
}

static int compare_addresses(const void *first, const void *second) {
  guint64 a = ((const Placed *)first)->address, b = ((const Placed *)second)->address;
  return TN_COMPARE(a, b);
}

/* In groups of four digits: 01D4.1024. */
static void write_address(FILE *csv, guint64 address) {
  int shift = address >> 48 != 0 ? 48 : address >> 32 != 0 ? 32 : 16;
  for (; shift >= 0; shift -= 16)
    fprintf(csv, "%04X%s", (guint)(address >> shift & 0xffff), shift > 0 ? "." : "");
}

/* Outermost first, whatever the header says, as CLR Profiler has them. */
static void write_frames(FILE *csv, const TnNames *names, TnStackId stack) {
  g_autoptr(GPtrArray) frames = g_ptr_array_new_with_free_func(g_free);
  for (; stack != 0; stack = names->frames[stack].parent)
    g_ptr_array_add(frames, tn_log_spell_function(tn_names_get_function(names, stack)));
  for (guint i = frames->len; i-- > 0;) {
    fputc(',', csv);
    tn_csv_write_text(frames->pdata[i], csv);
  }
}

static gboolean write_addresses(const TnQuery *query, GOutputStream *out, GError **error) {
  TnMeasure measure = get_live_measure(query);
  const TnNames *names = tn_recording_get_names(query->recording, error);
  g_autoptr(GArray) objects = g_array_new(FALSE, FALSE, sizeof(Placed));
  if (names == NULL || !tn_objects_scan(query, measure, keep_objects, objects, error))
    return FALSE;
  g_array_sort(objects, compare_addresses);
  gboolean sampled = FALSE;
  for (guint i = 0; i < objects->len; i++)
    sampled |= g_array_index(objects, Placed, i).sampled;
  FILE *csv = open_sink(&(Sink){out, query->cancellable, error});
  write_title(csv, query, "Objects by Address", measure, sampled);
  fputs("Address,Size,Type,Age,Allocated by,Called from\n", csv);
  for (guint i = 0; i < objects->len && !ferror(csv); i++) {
    const Placed *object = &g_array_index(objects, Placed, i);
    const TnSite *site = &names->sites[object->site];
    write_address(csv, object->address);
    fprintf(csv, ",%" G_GUINT64_FORMAT ",", site->size_bytes);
    write_type(csv, names, site->type);
    fputc(',', csv);
    /* A snapshot's object that has no stack was not seen to be allocated. */
    if (measure == TN_MEASURE_LIVE || site->stack != 0)
      write_seconds(csv, object->age_ns);
    write_frames(csv, names, site->stack);
    fputc('\n', csv);
  }
  return close_sink(csv);
}

#define OBJECTS (TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_SNAPSHOTS)

const TnExport tn_export_size_csv = {"size-csv", N_("CLR Profiler's histogram by size"), ".csv",
                                     OBJECTS | TN_CONTENTS_SAMPLED_ALLOCATIONS, write_sizes};
const TnExport tn_export_age_csv = {"age-csv", N_("CLR Profiler's histogram by age"), ".csv",
                                    TN_CONTENTS_ALLOCATIONS, write_ages};
const TnExport tn_export_address_csv = {"address-csv", N_("CLR Profiler's objects by address"),
                                        ".csv", OBJECTS, write_addresses};
