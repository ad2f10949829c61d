/* Resolves a selection's names and times against one recording. */
#include <glib/gi18n.h>

#include "analysis/counted-functions.h"
#include "analysis/facts.h"
#include "base/path.h"
#include "journal/settings.h"

typedef enum { UNMATCHED, INCLUDED, EXCLUDED } Verdict;

static gboolean matches_name(const char *pattern, const char *name) {
  if (strpbrk(pattern, "*?") == NULL)
    return g_str_equal(pattern, name);
  return g_pattern_match_simple(pattern, name);
}

/* A module is a path or a file name, from any system. */
static gboolean matches_assembly(const char *pattern, const char *module) {
  const char *start = tn_path_find_name(module);
  g_autofree char *name = g_strdup(start);
  if (g_str_has_suffix(name, ".dll") || g_str_has_suffix(name, ".exe"))
    name[strlen(name) - strlen(".dll")] = '\0';
  return matches_name(pattern, name) || matches_name(pattern, start);
}

static Verdict judge(const char *const *patterns, const char *name, const char *module) {
  Verdict verdict = UNMATCHED;
  for (; patterns != NULL && *patterns != NULL; patterns++) {
    gboolean excludes = **patterns == '!';
    const char *pattern = *patterns + excludes;
    if (g_str_has_prefix(pattern, TN_ASSEMBLY_PREFIX)
            ? module != NULL && matches_assembly(pattern + strlen(TN_ASSEMBLY_PREFIX), module)
            : matches_name(pattern, name))
      verdict = excludes ? EXCLUDED : INCLUDED;
  }
  return verdict;
}

gboolean tn_selection_matches_function(const TnSelection *self, const TnFunction *function) {
  return judge(tn_selection_get_patterns(self, TN_FACET_FUNCTION), function->name,
               function->module) == INCLUDED;
}

/* A list that starts by excluding takes in whatever it does not name. */
static Verdict judge_unmatched(const char *const *patterns) {
  return patterns == NULL || patterns[0][0] == '!' ? INCLUDED : UNMATCHED;
}

static guint8 *match_types(const TnSelection *selection, const TnNames *names) {
  const char *const *patterns = tn_selection_get_patterns(selection, TN_FACET_TYPE);
  gboolean only_finalizable = tn_selection_get(selection, TN_FACET_FINALIZABLE, 0) != 0;
  guint8 *matches = g_malloc(names->n_types);
  for (TnTypeId id = 0; id < names->n_types; id++) {
    const TnType *type = &names->types[id];
    Verdict verdict = judge(patterns, type->name, type->module);
    matches[id] = (verdict != UNMATCHED ? verdict : judge_unmatched(patterns)) == INCLUDED &&
                  (!only_finalizable || (type->flags & TN_TYPE_FINALIZABLE));
  }
  return matches;
}

/* One excluded frame excludes a stack; otherwise one included frame includes it. */
static guint8 *judge_stacks(const char *const *patterns, const TnNames *names) {
  g_autofree guint8 *by_function = g_malloc(names->n_functions);
  for (TnFunctionId id = 0; id < names->n_functions; id++)
    by_function[id] = judge(patterns, names->functions[id].name, names->functions[id].module);
  guint8 *verdicts = g_malloc(names->n_frames);
  verdicts[0] = judge_unmatched(patterns);
  for (TnStackId id = 1; id < names->n_frames; id++)
    verdicts[id] = MAX(verdicts[names->frames[id].parent], by_function[names->frames[id].function]);
  return verdicts;
}

/* Views show overloads as one method, so a path is matched by its names. With `counted`, other
 * functions are passed over. */
static void exclude_other_paths(guint8 *verdicts, guint64 selected, const TnNames *names,
                                const guint8 *counted) {
  if (selected >= names->n_frames) {
    memset(verdicts, EXCLUDED, names->n_frames);
    return;
  }
  g_autoptr(GPtrArray) path = g_ptr_array_new(); /* innermost first */
  for (TnStackId id = selected; id != 0; id = names->frames[id].parent)
    if (counted == NULL || counted[names->frames[id].function])
      g_ptr_array_add(path, (char *)tn_names_get_function(names, id)->name);
  g_autofree gint32 *n_unmatched = g_new(gint32, names->n_frames); /* -1 once off the path */
  for (TnStackId id = 0; id < names->n_frames; id++) {
    gint32 left = id == 0 ? (gint32)path->len : n_unmatched[names->frames[id].parent];
    if (id != 0 && left > 0 && (counted == NULL || counted[names->frames[id].function]))
      left = g_str_equal(path->pdata[left - 1], tn_names_get_function(names, id)->name) ? left - 1
                                                                                        : -1;
    n_unmatched[id] = left;
    if (left != 0)
      verdicts[id] = EXCLUDED;
  }
}

static guint8 *match_sites(const TnSelection *selection, TnMeasure measure, const TnNames *names,
                           const guint8 *counted) {
  g_autofree guint8 *stacks = NULL;
  if (tn_selection_has(selection, TN_FACET_FUNCTION) || tn_selection_has(selection, TN_FACET_STACK))
    stacks = judge_stacks(tn_selection_get_patterns(selection, TN_FACET_FUNCTION), names);
  if (stacks != NULL && tn_selection_has(selection, TN_FACET_STACK))
    exclude_other_paths(stacks, tn_selection_get(selection, TN_FACET_STACK, 0), names, counted);

  /* Calls, handles and the like have no type or size to select by. */
  gboolean of_objects = tn_measure_get_info(measure)->of_objects;
  g_autofree guint8 *types = match_types(selection, names);
  guint64 min_size = MAX(tn_selection_get(selection, TN_FACET_MIN_SIZE, 0), 0);
  guint64 max_size = tn_selection_get(selection, TN_FACET_MAX_SIZE, -1);
  guint8 *matches = g_malloc(names->n_sites);
  for (TnSiteId id = 0; id < names->n_sites; id++) {
    const TnSite *site = &names->sites[id];
    matches[id] = (stacks == NULL || stacks[site->stack] == INCLUDED) &&
                  (!of_objects || (types[site->type] && site->size_bytes >= min_size &&
                                   site->size_bytes < max_size));
  }
  return matches;
}

static gint64 find_thread(const TnOutline *outline, const TnSelection *selection) {
  if (!tn_selection_has(selection, TN_FACET_THREAD))
    return -1;
  gint64 os_id = tn_selection_get(selection, TN_FACET_THREAD, 0);
  TnThreadId id = 0;
  while (id < outline->n_threads && outline->threads[id].os_id != os_id)
    id++;
  return id;
}

static gboolean resolve_times(TnFilter *self, const TnQuery *query, TnMeasure measure,
                              GError **error) {
  const TnSelection *selection = query->selection;
  gint64 end_ns = tn_selection_get(selection, TN_FACET_END_NS, G_MAXINT64);
  self->start_tick =
      tn_recording_find_tick(query->recording, tn_selection_get(selection, TN_FACET_START_NS, 0));
  self->end_tick = tn_recording_find_tick(query->recording, end_ns);
  self->now_ns = CLAMP(end_ns, 0, self->outline->duration_ns);
  if (tn_selection_has(selection, TN_FACET_NEW_SINCE)) {
    const TnSnapshotInfo *earlier = tn_recording_find_snapshot(
        query->recording, tn_selection_get(selection, TN_FACET_NEW_SINCE, 0), error);
    if (earlier == NULL)
      return FALSE;
    self->start_tick = MAX(self->start_tick, earlier->tick);
  }
  if (measure == TN_MEASURE_SNAPSHOT) {
    const TnSnapshotInfo *snapshot = tn_query_get_snapshot(query, error);
    if (snapshot == NULL)
      return FALSE;
    self->now_ns = snapshot->time_ns;
    if (!(self->outline->contents & TN_CONTENTS_ALLOCATIONS))
      self->first_sight_ns = CLAMP(self->outline->snapshots[0].time_ns, 0, MAX(self->now_ns, 0));
  }
  return TRUE;
}

TnFilter *tn_filter_new(const TnQuery *query, TnMeasure measure, GError **error) {
  static const TnFacet object_facets[] = {TN_FACET_MIN_AGE_NS, TN_FACET_MAX_AGE_NS,
                                          TN_FACET_GENERATION, TN_FACET_FATE};
  g_autoptr(TnSelection) selection = tn_selection_copy(query->selection);
  gboolean are_samples =
      measure == TN_MEASURE_ALLOCATED &&
      !(tn_recording_get_outline(query->recording)->contents & TN_CONTENTS_ALLOCATIONS);
  for (gsize i = 0; i < G_N_ELEMENTS(object_facets); i++) {
    if (are_samples && tn_selection_has(selection, object_facets[i])) {
      tn_fail(error, TN_ERROR_ABSENT,
              _("Sampled allocations have no age, generation or fate. Select a snapshot's objects, "
                "or record the program from its start with “tenure run”."));
      return NULL;
    }
    if (!tn_measure_get_info(measure)->of_objects)
      tn_selection_unset(selection, object_facets[i]);
  }

  g_autoptr(TnFilter) self = g_new0(TnFilter, 1);
  self->outline = tn_recording_get_outline(query->recording);
  self->names = tn_recording_get_names(query->recording, error);
  if (self->names == NULL || !resolve_times(self, query, measure, error))
    return NULL;
  gboolean selects_call_path =
      tn_selection_has(selection, TN_FACET_STACK) &&
      tn_measure_is_filtered(tn_query_get_measure(query), query->recording);
  g_autofree guint8 *counted = selects_call_path ? tn_counted_functions_new(query, error) : NULL;
  if (selects_call_path && counted == NULL)
    return NULL;
  self->site_matches = match_sites(selection, measure, self->names, counted);
  self->min_age_ns = tn_selection_get(selection, TN_FACET_MIN_AGE_NS, G_MININT64);
  self->max_age_ns = tn_selection_get(selection, TN_FACET_MAX_AGE_NS, G_MAXINT64);
  self->min_address = tn_selection_get(selection, TN_FACET_MIN_ADDRESS, 0);
  self->max_address = tn_selection_get(selection, TN_FACET_MAX_ADDRESS, -1);
  self->thread = find_thread(self->outline, selection);
  self->generation = tn_selection_get(selection, TN_FACET_GENERATION, -1);
  self->fate = tn_selection_get(selection, TN_FACET_FATE, -1);
  return g_steal_pointer(&self);
}

void tn_filter_free(TnFilter *self) {
  g_free((guint8 *)self->site_matches);
  g_free(self);
}

static char *explain_pattern(const TnNames *names, TnFacet facet, const char *pattern) {
  gboolean of_types = facet == TN_FACET_TYPE;
  const char *near = NULL;
  for (guint32 id = 0; id < (of_types ? names->n_types : names->n_functions); id++) {
    const char *name = of_types ? names->types[id].name : names->functions[id].name;
    const char *module = of_types ? names->types[id].module : names->functions[id].module;
    if (judge((const char *[]){pattern, NULL}, name, module) != UNMATCHED)
      return NULL;
    if (strcasestr(name, pattern) != NULL && (near == NULL || strlen(name) < strlen(near)))
      near = name;
  }
  g_autofree char *fact = g_strdup_printf(
      of_types ? _("No type matches “%s”.") : _("No method matches “%s”."), pattern);
  return near != NULL
             ? g_strdup_printf(_("%s The nearest is %s."), fact, near)
             : g_strdup_printf(_("%s Names have their namespace, and * matches any text."), fact);
}

char *tn_query_explain_unmatched(const TnQuery *query) {
  const TnOutline *outline = tn_recording_get_outline(query->recording);
  if (find_thread(outline, query->selection) == outline->n_threads)
    return g_strdup(_("No thread has that id; the threads report lists them."));
  for (TnFacet facet = TN_FACET_TYPE; facet <= TN_FACET_FUNCTION; facet++) {
    const char *const *pattern = tn_selection_get_patterns(query->selection, facet);
    const TnNames *names = pattern != NULL ? tn_recording_get_names(query->recording, NULL) : NULL;
    for (; names != NULL && *pattern != NULL; pattern++) {
      char *explanation = explain_pattern(names, facet, *pattern);
      if (explanation != NULL)
        return explanation;
    }
  }
  return NULL;
}
