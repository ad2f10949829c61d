#include "analysis/selection.h"

#include <glib/gi18n.h>

#include "analysis/facts.h"

#define N_NUMBER_FACETS TN_FACET_TYPE

struct TnSelection {
  guint32 set_numbers; /* a bit for each facet */
  gint64 numbers[N_NUMBER_FACETS];
  GStrv patterns[TN_N_FACETS - N_NUMBER_FACETS];
  GStrv options; /* KEY=VALUE, sorted, or NULL */
};

TnSelection *tn_selection_new(void) {
  return g_new0(TnSelection, 1);
}

TnSelection *tn_selection_copy(const TnSelection *self) {
  TnSelection *copy = tn_selection_new();
  tn_selection_merge(copy, self);
  return copy;
}

void tn_selection_free(TnSelection *self) {
  if (self == NULL)
    return;
  for (gsize i = 0; i < G_N_ELEMENTS(self->patterns); i++)
    g_strfreev(self->patterns[i]);
  g_strfreev(self->options);
  g_free(self);
}

static gboolean are_lists_equal(GStrv list, GStrv other) {
  return list == NULL || other == NULL
             ? list == other
             : g_strv_equal((const char *const *)list, (const char *const *)other);
}

gboolean tn_selection_equal(const TnSelection *self, const TnSelection *other) {
  for (gsize i = 0; i < G_N_ELEMENTS(self->patterns); i++)
    if (!are_lists_equal(self->patterns[i], other->patterns[i]))
      return FALSE;
  return self->set_numbers == other->set_numbers &&
         memcmp(self->numbers, other->numbers, sizeof self->numbers) == 0 &&
         are_lists_equal(self->options, other->options);
}

gboolean tn_selection_is_empty(const TnSelection *self) {
  return tn_selection_equal(self, &(TnSelection){0});
}

gboolean tn_selection_has(const TnSelection *self, TnFacet facet) {
  return facet < N_NUMBER_FACETS ? (self->set_numbers >> facet & 1) != 0
                                 : self->patterns[facet - N_NUMBER_FACETS] != NULL;
}

gint64 tn_selection_get(const TnSelection *self, TnFacet facet, gint64 fallback) {
  return facet < N_NUMBER_FACETS && tn_selection_has(self, facet) ? self->numbers[facet] : fallback;
}

void tn_selection_set(TnSelection *self, TnFacet facet, gint64 value) {
  g_return_if_fail(facet < N_NUMBER_FACETS);
  self->set_numbers |= 1U << facet;
  self->numbers[facet] = value;
}

void tn_selection_unset(TnSelection *self, TnFacet facet) {
  if (facet >= N_NUMBER_FACETS) {
    g_clear_pointer(&self->patterns[facet - N_NUMBER_FACETS], g_strfreev);
    return;
  }
  self->set_numbers &= ~(1U << facet);
  self->numbers[facet] = 0;
}

gboolean tn_selection_has_time(const TnSelection *self, gint64 time_ns) {
  return MAX(time_ns, 0) >= tn_selection_get(self, TN_FACET_START_NS, 0) &&
         time_ns < tn_selection_get(self, TN_FACET_END_NS, G_MAXINT64);
}

const char *const *tn_selection_get_patterns(const TnSelection *self, TnFacet facet) {
  g_return_val_if_fail(facet >= N_NUMBER_FACETS, NULL);
  return (const char *const *)self->patterns[facet - N_NUMBER_FACETS];
}

void tn_selection_add_pattern(TnSelection *self, TnFacet facet, const char *pattern) {
  g_return_if_fail(facet >= N_NUMBER_FACETS);
  GStrv *list = &self->patterns[facet - N_NUMBER_FACETS];
  guint length = *list != NULL ? g_strv_length(*list) : 0;
  *list = g_renew(char *, *list, length + 2);
  (*list)[length] = g_strdup(pattern);
  (*list)[length + 1] = NULL;
}

const char *tn_selection_get_option(const TnSelection *self, const char *key) {
  return g_environ_getenv(self->options, key);
}

static int compare_texts(const void *left, const void *right) {
  return strcmp(*(char *const *)left, *(char *const *)right);
}

void tn_selection_set_option(TnSelection *self, const char *key, const char *value) {
  self->options = value != NULL ? g_environ_setenv(self->options, key, value, TRUE)
                                : g_environ_unsetenv(self->options, key);
  if (self->options != NULL && self->options[0] == NULL)
    g_clear_pointer(&self->options, g_strfreev);
  if (self->options != NULL)
    qsort(self->options, g_strv_length(self->options), sizeof(char *), compare_texts);
}

void tn_selection_merge(TnSelection *self, const TnSelection *link) {
  for (TnFacet facet = 0; facet < N_NUMBER_FACETS; facet++)
    if (tn_selection_has(link, facet))
      tn_selection_set(self, facet, link->numbers[facet]);
  for (gsize i = 0; i < G_N_ELEMENTS(self->patterns); i++) {
    if (link->patterns[i] != NULL) {
      g_strfreev(self->patterns[i]);
      self->patterns[i] = g_strdupv(link->patterns[i]);
    }
  }
  for (char **option = link->options; option != NULL && *option != NULL; option++) {
    g_auto(GStrv) parts = g_strsplit(*option, "=", 2);
    tn_selection_set_option(self, parts[0], parts[1]);
  }
}

TnMeasure tn_query_get_measure(const TnQuery *query) {
  static const TnMeasure preferred[] = {TN_MEASURE_ALLOCATED, TN_MEASURE_SNAPSHOT, TN_MEASURE_CALLS,
                                        TN_MEASURE_CPU_SAMPLES};
  if (tn_selection_has(query->selection, TN_FACET_MEASURE))
    return CLAMP(query->selection->numbers[TN_FACET_MEASURE], 0, TN_N_MEASURES - 1);
  TnContents contents = tn_recording_get_outline(query->recording)->contents;
  for (gsize i = 0; i < G_N_ELEMENTS(preferred); i++)
    if (contents & tn_measure_get_info(preferred[i])->needs)
      return preferred[i];
  return TN_MEASURE_ALLOCATED;
}

const TnSnapshotInfo *tn_recording_find_snapshot(TnRecording *recording, gint64 number,
                                                 GError **error) {
  const TnOutline *outline = tn_recording_get_outline(recording);
  if (!tn_recording_require(recording, TN_CONTENTS_SNAPSHOTS, error))
    return NULL;
  if (number >= 1 && number <= outline->n_snapshots)
    return &outline->snapshots[number - 1];
  tn_fail(error, TN_ERROR_FAILED,
          _("there is no snapshot %ld: they count from 1, and the last is %u"), (long)number,
          outline->n_snapshots);
  return NULL;
}

const TnSnapshotInfo *tn_query_get_snapshot(const TnQuery *query, GError **error) {
  guint last = tn_recording_get_outline(query->recording)->n_snapshots;
  return tn_recording_find_snapshot(
      query->recording, tn_selection_get(query->selection, TN_FACET_SNAPSHOT, last), error);
}
