/* A figure that is within its limit passes only if nothing that it should count can be missing. */
#include <glib/gi18n.h>

#include "analysis/budgets/budget.h"
#include "store/core-tables.h"

static gboolean has_any(const TnSelection *selection, const TnFacet *facets) {
  while (*facets != TN_FACET_NONE && !tn_selection_has(selection, *facets))
    facets++;
  return *facets != TN_FACET_NONE;
}

/* A snapshot has every object, but knows who allocated one, and when, only if that was recorded. */
static char *explain_unseen_objects(const TnBudget *self, const TnQuery *query) {
  static const TnFacet origins[] = {TN_FACET_FUNCTION, TN_FACET_STACK,      TN_FACET_THREAD,
                                    TN_FACET_START_NS, TN_FACET_MAX_AGE_NS, TN_FACET_NONE};
  gboolean of_snapshot = self->kind >= TN_BUDGET_LIVE;
  g_autoptr(TnFilter) filter =
      tn_filter_new(query, of_snapshot ? TN_MEASURE_SNAPSHOT : TN_MEASURE_ALLOCATED, NULL);
  if (filter == NULL)
    return NULL;
  gboolean needs_origins = has_any(query->selection, origins);
  if (of_snapshot && needs_origins && !(filter->outline->contents & TN_CONTENTS_ALLOCATIONS))
    return g_strdup(_("The recording does not say who allocated a snapshot's objects, or when."));
  if (of_snapshot && !needs_origins && !tn_selection_has(query->selection, TN_FACET_NEW_SINCE))
    return NULL;
  TnTick end = of_snapshot ? MIN(filter->end_tick, tn_query_get_snapshot(query, NULL)->tick)
                           : filter->end_tick;
  if (tn_outline_count_paused_ticks(filter->outline, filter->start_tick, end) == 0)
    return NULL;
  return g_strdup(_("Recording was paused for some of this time. Choose a time without a pause, "
                    "as with --from and the mark where it resumed."));
}

char *tn_budget_explain_gaps(const TnBudget *self, const TnQuery *query) {
  const TnOutline *outline = tn_recording_get_outline(query->recording);
  if (outline->losses[0] != NULL && outline->losses[0] != outline->pause_loss)
    return g_strdup_printf(_("The recording is incomplete: %s"), outline->losses[0]);
  if (tn_selection_get(query->selection, TN_FACET_START_NS, 0) >=
      MIN(tn_selection_get(query->selection, TN_FACET_END_NS, G_MAXINT64),
          outline->duration_ns + 1))
    return g_strdup(_("The selected time holds none of the recording."));
  return self->kind < TN_BUDGET_COLLECTIONS ? explain_unseen_objects(self, query) : NULL;
}

/* An exclusion that matches nothing hides nothing. */
static char *explain_unmatched(const TnQuery *query, gboolean type_may_be_absent) {
  g_autoptr(TnSelection) wanted = tn_selection_copy(query->selection);
  for (TnFacet facet = TN_FACET_TYPE; facet <= TN_FACET_FUNCTION; facet++) {
    tn_selection_unset(wanted, facet);
    for (const char *const *pattern = tn_selection_get_patterns(query->selection, facet);
         pattern != NULL && *pattern != NULL; pattern++)
      if (**pattern != '!')
        tn_selection_add_pattern(wanted, facet, *pattern);
  }
  if (type_may_be_absent)
    tn_selection_unset(wanted, TN_FACET_TYPE);
  return tn_query_explain_unmatched(&(TnQuery){query->recording, NULL, wanted});
}

enum { SELECTED = 1 << 0, HOST = 1 << 1, ENDS_IN_CALL = 1 << 2 };

/* Where the selected methods may have run without a frame of their own. */
typedef struct {
  const TnNames *names;
  guint8 *roles;          /* by function */
  TnFunctionId hidden;    /* one of them, or 0 */
  TnFunctionId unwatched; /* one of which nothing is known, or 0 */
} Hiding;

static gboolean read_hidden_frames(const TnBulkBlock *block, gpointer data, GError **error) {
  Hiding *self = data;
  for (guint row = 0; row < block->n_rows; row++) {
    guint64 function = block->columns[TN_HIDDEN_FUNCTION][row];
    guint64 host = block->columns[TN_HIDDEN_HOST][row];
    if (function >= self->names->n_functions || host >= self->names->n_functions)
      continue;
    if (host == 0) {
      self->roles[function] |= ENDS_IN_CALL;
    } else if ((self->roles[function] & SELECTED) && !(self->roles[host] & SELECTED)) {
      self->roles[host] |= HOST;
      self->hidden = function;
    }
  }
  return TRUE;
}

/* What a tail call allocates is charged to the caller. Callers have the smaller ids. */
static void add_tail_callers(Hiding *self) {
  const TnFrame *frames = self->names->frames;
  for (TnStackId id = self->names->n_frames - 1; id > 0; id--) {
    guint8 role = self->roles[frames[id].function];
    TnFunctionId caller = frames[frames[id].parent].function;
    if (!(role & ENDS_IN_CALL) || !(role & (SELECTED | HOST)) || caller == 0 ||
        (self->roles[caller] & SELECTED))
      continue;
    self->roles[caller] |= HOST;
    self->hidden = self->hidden != 0 ? self->hidden : frames[id].function;
  }
}

static gboolean find_hosts(Hiding *self, const TnQuery *query, GError **error) {
  for (TnFunctionId id = 1; id < self->names->n_functions; id++) {
    const TnFunction *function = &self->names->functions[id];
    if (!tn_selection_matches_function(query->selection, function))
      continue;
    self->roles[id] = SELECTED;
    g_autofree char *key = g_strconcat(TN_PROPERTY_WATCHED_PREFIX, function->module, NULL);
    if (tn_recording_get_property(query->recording, key) == NULL)
      self->unwatched = id;
  }
  if (!tn_bulk_scan(query->recording, &tn_table_hidden_frames, 0, TN_BULK_ALL_COLUMNS,
                    read_hidden_frames, self, query->cancellable, error))
    return FALSE;
  add_tail_callers(self);
  return TRUE;
}

/* What was not counted, but was allocated where the selected methods may have been. */
static gboolean weigh_hidden(const Hiding *self, const TnBudget *budget, const TnQuery *query,
                             TnWeight *out_weight, GError **error) {
  g_autoptr(TnSelection) anywhere = tn_selection_copy(query->selection);
  tn_selection_unset(anywhere, TN_FACET_FUNCTION);
  g_autoptr(TnWeights) counted = tn_budget_weigh(budget, query, error);
  g_autoptr(TnWeights) all =
      counted != NULL
          ? tn_budget_weigh(budget,
                            &(TnQuery){query->recording, NULL, anywhere, query->cancellable}, error)
          : NULL;
  if (all == NULL)
    return FALSE;
  const TnNames *names = self->names;
  g_autofree guint8 *is_hosted = g_malloc(names->n_frames);
  is_hosted[0] = self->unwatched != 0;
  for (TnStackId id = 1; id < names->n_frames; id++)
    is_hosted[id] =
        is_hosted[names->frames[id].parent] || (self->roles[names->frames[id].function] & HOST);
  for (TnSiteId site = 0; site < names->n_sites; site++)
    if (is_hosted[names->sites[site].stack] && counted->by_site[site].amount == 0)
      tn_weight_add(out_weight, &all->by_site[site]);
  return TRUE;
}

static gboolean explain_hidden_frames(const TnBudget *budget, const TnQuery *query, guint64 room,
                                      char **out_doubt, GError **error) {
  const TnNames *names = tn_recording_get_names(query->recording, error);
  if (names == NULL)
    return FALSE;
  g_autofree guint8 *roles = g_malloc0(names->n_functions);
  Hiding self = {names, roles};
  TnWeight hidden = {0};
  if (!find_hosts(&self, query, error) || !weigh_hidden(&self, budget, query, &hidden, error))
    return FALSE;
  if ((budget->kind == TN_BUDGET_OBJECTS ? hidden.count : hidden.amount) <= room)
    return TRUE;
  *out_doubt =
      self.unwatched != 0
          ? g_strdup_printf(
                _("The recording does not say where %s was inlined. Record every allocation with "
                  "“tenure run”, and set DOTNET_ReadyToRun=0 if the method is precompiled."),
                names->functions[self.unwatched].name)
          : g_strdup_printf(_("%s may have been inlined or have ended in a tail call, and its "
                              "callers allocated enough to go over the limit. Mark it "
                              "[MethodImpl(MethodImplOptions.NoInlining)]."),
                            names->functions[self.hidden].name);
  return TRUE;
}

gboolean tn_budget_find_doubt(const TnBudget *self, const TnQuery *query, guint64 room,
                              gboolean type_may_be_absent, char **out_doubt, GError **error) {
  *out_doubt = tn_budget_explain_gaps(self, query);
  if (*out_doubt != NULL || self->kind >= TN_BUDGET_COLLECTIONS)
    return TRUE;
  *out_doubt = explain_unmatched(query, type_may_be_absent);
  return *out_doubt != NULL || !tn_selection_has(query->selection, TN_FACET_FUNCTION) ||
         explain_hidden_frames(self, query, room, out_doubt, error);
}
