#include "readers/call-filters.h"

#include <glib/gi18n.h>

#include "base/order.h"
#include "journal/settings.h"

enum { MAX_SUGGESTIONS = 3, MAX_PATTERNS = 4096, MAX_COMPARED_BYTES = 256, MAX_EXPLAINED = 20 };

typedef struct {
  char *text;
  gboolean excludes, matched;
} Pattern;

struct TnCallFilters {
  GMutex lock;
  GArray *patterns;
  GHashTable *names;
};

typedef struct {
  const char *name;
  gsize distance, length;
} Candidate;

static void clear_pattern(gpointer pattern) {
  g_free(((Pattern *)pattern)->text);
}

TnCallFilters *tn_call_filters_new(void) {
  TnCallFilters *self = g_new0(TnCallFilters, 1);
  g_mutex_init(&self->lock);
  self->patterns = g_array_new(FALSE, FALSE, sizeof(Pattern));
  g_array_set_clear_func(self->patterns, clear_pattern);
  self->names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

void tn_call_filters_free(TnCallFilters *self) {
  g_array_unref(self->patterns);
  g_hash_table_unref(self->names);
  g_mutex_clear(&self->lock);
  g_free(self);
}

void tn_call_filters_note_pattern(TnCallFilters *self, const char *pattern, gboolean excludes,
                                  gboolean matched) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->lock);
  for (guint i = 0; i < self->patterns->len; i++) {
    Pattern *known = &g_array_index(self->patterns, Pattern, i);
    if (known->excludes == excludes && g_str_equal(known->text, pattern)) {
      known->matched |= matched;
      return;
    }
  }
  if (self->patterns->len < MAX_PATTERNS)
    g_array_append_val(self->patterns, ((Pattern){g_strdup(pattern), excludes, matched}));
}

void tn_call_filters_offer(TnCallFilters *self, const char *prefix, const char *name) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->lock);
  if (self->patterns->len > 0)
    g_hash_table_add(self->names, g_strconcat(prefix, name, NULL));
}

/* The fewest edits that make the glob match the end of the name, in either letter case: people
 * leave out namespaces. A final ".*" only says that the rest is a type or a namespace. */
static gsize measure_distance(const char *glob, gsize glob_length, const char *name) {
  gsize row[MAX_COMPARED_BYTES + 1];
  for (gsize i = 0; i <= glob_length; i++)
    row[i] = i == 0 ? 0 : row[i - 1] + (glob[i - 1] != '*');
  for (; *name != '\0'; name++) {
    gsize diagonal = 0;
    for (gsize i = 1; i <= glob_length; i++) {
      char wanted = glob[i - 1];
      gsize above = row[i];
      gboolean same = wanted == '?' || g_ascii_tolower(wanted) == g_ascii_tolower(*name);
      row[i] = MIN(above, row[i - 1]) + (wanted != '*');
      row[i] = MIN(row[i], diagonal + !same);
      diagonal = above;
    }
  }
  return row[glob_length];
}

static int compare_candidates(gconstpointer a, gconstpointer b) {
  const Candidate *first = a;
  const Candidate *second = b;
  if (first->distance != second->distance)
    return TN_COMPARE(first->distance, second->distance);
  if (first->length != second->length)
    return TN_COMPARE(first->length, second->length);
  return strcmp(first->name, second->name);
}

static GArray *find_candidates(TnCallFilters *self, const char *pattern) {
  gboolean of_assemblies = g_str_has_prefix(pattern, TN_ASSEMBLY_PREFIX);
  const char *glob = pattern + (of_assemblies ? strlen(TN_ASSEMBLY_PREFIX) : 0);
  gsize length = strlen(glob) - (g_str_has_suffix(glob, ".*") ? 2 : 0);
  length = MIN(length, MAX_COMPARED_BYTES);
  GArray *candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
  GHashTableIter names;
  g_hash_table_iter_init(&names, self->names);
  for (gpointer name; g_hash_table_iter_next(&names, &name, NULL);) {
    Candidate candidate = {name, measure_distance(glob, length, name), strlen(name)};
    if (candidate.distance <= 1 + length / 3 &&
        (!of_assemblies || g_str_has_prefix(name, TN_ASSEMBLY_PREFIX)))
      g_array_append_val(candidates, candidate);
  }
  g_array_sort(candidates, compare_candidates);
  return candidates;
}

static char *explain_pattern(TnCallFilters *self, const Pattern *pattern, gboolean suggests) {
  GString *text = g_string_new(NULL);
  g_string_printf(text, _("%s “%s” matched nothing that the program loaded."),
                  pattern->excludes ? "--exclude" : "--include", pattern->text);
  g_autoptr(GArray) candidates = suggests ? find_candidates(self, pattern->text) : NULL;
  for (guint i = 0; suggests && i < MIN(candidates->len, MAX_SUGGESTIONS); i++)
    g_string_append_printf(text, "%s %s", i == 0 ? _(" Near names:") : ",",
                           g_array_index(candidates, Candidate, i).name);
  if (strstr(pattern->text, "System.") != NULL && !pattern->excludes)
    g_string_append(text, _(" (Calls into System.Private.CoreLib cannot be counted.)"));
  return g_string_free(text, FALSE);
}

void tn_call_filters_explain(TnCallFilters *self, GStrvBuilder *sentences) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->lock);
  gboolean chose_nothing = FALSE;
  guint n_unmatched = 0;
  for (guint i = 0; i < self->patterns->len; i++) {
    const Pattern *pattern = &g_array_index(self->patterns, Pattern, i);
    chose_nothing |= !pattern->matched && *pattern->text == '\0';
    if (pattern->matched || *pattern->text == '\0')
      continue;
    g_autofree char *sentence = explain_pattern(self, pattern, n_unmatched++ < MAX_EXPLAINED);
    g_strv_builder_add(sentences, sentence);
  }
  if (chose_nothing)
    g_strv_builder_add(sentences, _("The filter chose no method, so no call was counted. Choose "
                                    "with --include PATTERN or --include assembly:NAME."));
}
