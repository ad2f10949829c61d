#include "analysis/stacks/profile.h"

#include <glib/gi18n.h>

#include "analysis/counted-functions.h"
#include "analysis/stacks/profile-keys.h"
#include "base/order.h"

/* What one thread did at one site. */
typedef struct {
  TnThreadId thread;
  TnSiteId site;
  guint layer;
  guint64 count, amount;
} Charge;

/* The node of a stack, valid while the same top node is being filled. */
typedef struct {
  guint32 top_plus_one, node;
} Place;

typedef struct {
  TnProfile *profile;
  TnProfileKeys *keys;
  const TnNames *names;
  Place *places;      /* by stack */
  TnStackId *pending; /* scratch */
  guint32 no_stack_key;
  const guint8 *counted; /* by function; NULL if every frame has its place */

  /* When threads are kept apart. */
  GArray *charges;
  TnPairMap charge_index;
  guint layer;
  TnWeight total;
} Builder;

static guint get_layers_per_strand(const TnProfile *self) {
  return self->spec.compares ? 2 * TN_BASELINE_LAYERS : 2;
}

static guint32 place_stack(Builder *self, guint32 top, TnStackId stack) {
  const TnFrame *frames = self->names->frames;
  gsize n_pending = 0;
  for (; stack != 0 && self->places[stack].top_plus_one != top + 1; stack = frames[stack].parent)
    self->pending[n_pending++] = stack;
  guint32 node = stack != 0 ? self->places[stack].node : top;
  while (n_pending > 0) {
    stack = self->pending[--n_pending];
    TnFunctionId function = frames[stack].function;
    if (self->counted == NULL || self->counted[function])
      node = tn_path_tree_add(self->profile->tree, node,
                              tn_profile_keys_get_frame(self->keys, function), stack);
    self->places[stack] = (Place){top + 1, node};
  }
  return node;
}

static guint32 place_owner(Builder *self, guint32 top, TnStackId stack) {
  const TnFrame *frames = self->names->frames;
  guint32 owner = tn_profile_keys_get_owner(self->keys, frames[stack].function);
  TnStackId caller = stack;
  while (caller != 0 && tn_profile_keys_get_owner(self->keys, frames[caller].function) == owner)
    caller = frames[caller].parent;
  return tn_path_tree_add(self->profile->tree, place_stack(self, top, caller), owner, stack);
}

static guint32 place_site(Builder *self, guint32 top, TnSite site, gboolean has_leaf) {
  TnPathTree *tree = self->profile->tree;
  if (site.stack != 0 && self->profile->spec.leaves >= TN_LEAVES_CLASSES)
    return place_owner(self, top, site.stack);
  guint32 node = place_stack(self, top, site.stack);
  if (node == top) {
    site.stack = 0;
    node = tn_path_tree_add(tree, top, self->no_stack_key, 0);
  }
  if (!has_leaf)
    return node;
  return tn_path_tree_add(tree, node, tn_profile_keys_get_type(self->keys, site.type), site.stack);
}

static void add_charge(Builder *self, guint32 top, const Charge *charge) {
  const TnProfile *profile = self->profile;

  TnMeasure measure = profile->strands[charge->layer / get_layers_per_strand(profile)].measure;
  gboolean has_leaf =
      profile->spec.leaves == TN_LEAVES_SITES &&
      (tn_measure_get_info(measure)->of_objects || measure == TN_MEASURE_ASSEMBLIES);
  guint32 node = place_site(self, top, self->names->sites[charge->site], has_leaf);
  profile->tree->own[charge->layer][node] += charge->count;
  profile->tree->own[charge->layer + 1][node] += charge->amount;
}

static guint get_thread(const TnFact *fact, gpointer data) {
  return fact->thread;
}

static int compare_charges(gconstpointer first, gconstpointer second) {
  const Charge *a = first, *b = second;
  return a->site != b->site ? TN_COMPARE(a->site, b->site) : (int)a->layer - (int)b->layer;
}

static void collect_charges(const TnFact *facts, gsize n_facts, gpointer data) {
  Builder *self = data;
  for (const TnFact *fact = facts; fact < facts + n_facts; fact++) {
    guint32 index =
        tn_pair_map_intern(&self->charge_index, fact->site, fact->thread, self->charges->len);
    if (index == self->charges->len)
      g_array_append_val(self->charges, ((Charge){fact->thread, fact->site, self->layer}));
    g_array_index(self->charges, Charge, index).count += fact->weight.count;
    g_array_index(self->charges, Charge, index).amount += fact->weight.amount;
    tn_weight_add(&self->total, &fact->weight);
  }
}

/* Thread by thread, so that each stack is placed once for each thread that ran it. */
static void add_charges_by_thread(Builder *self, const TnOutline *outline) {
  g_array_sort(self->charges, compare_charges); /* they came in no set order */
  const Charge *charges = (const Charge *)self->charges->data;
  g_autofree guint32 *first = g_new0(guint32, outline->n_threads + 1);
  g_autofree guint32 *next = g_new(guint32, self->charges->len + 1);
  for (guint32 i = self->charges->len; i > 0; i--) {
    next[i] = first[charges[i - 1].thread];
    first[charges[i - 1].thread] = i;
  }
  for (TnThreadId thread = 0; thread < outline->n_threads; thread++) {
    if (first[thread] == 0)
      continue;
    guint32 key =
        tn_profile_keys_get_thread(self->keys, thread != 0 ? &outline->threads[thread] : NULL);
    guint32 top = tn_path_tree_add(self->profile->tree, 0, key, thread);
    for (guint32 i = first[thread]; i != 0; i = next[i])
      add_charge(self, top, &charges[i - 1]);
  }
}

static gboolean read_measure(Builder *self, const TnQuery *query, TnMeasure measure,
                             GError **error) {
  self->total = (TnWeight){0};
  if (self->profile->spec.by_thread) {
    gboolean done = tn_facts_scan_merged(query, measure, &(TnMerging){get_thread}, collect_charges,
                                         self, error);
    tn_pair_map_clear(&self->charge_index);
    return done;
  }
  g_autoptr(TnWeights) weights = tn_weights_new(query, measure, error);
  if (weights == NULL)
    return FALSE;
  for (TnSiteId site = 0; site < self->names->n_sites; site++) {
    TnWeight weight = weights->by_site[site];
    if (weight.count != 0 || weight.amount != 0)
      add_charge(self, 0, &(Charge){0, site, self->layer, weight.count, weight.amount});
  }
  self->total = weights->total;
  return TRUE;
}

/* `counted` is by function, or NULL for all. Native frames are nobody's own. */
static guint8 *leave_out_framework(const TnNames *names, guint8 *counted) {
  guint8 *mine = counted != NULL ? counted : g_malloc(names->n_functions);
  for (TnFunctionId id = 0; id < names->n_functions; id++) {
    const TnFunction *function = &names->functions[id];
    mine[id] = (counted == NULL || counted[id]) && *function->name != '[' &&
               !tn_is_framework(function->name, function->module);
  }
  return mine;
}

static gboolean read_recording(TnProfile *self, TnProfileKeys *keys, const TnQuery *query,
                               guint layer_offset, GError **error) {
  const TnNames *names = tn_recording_get_names(query->recording, error);
  if (names == NULL)
    return FALSE;
  tn_profile_keys_use_names(keys, names);
  g_autofree Place *places = g_new0(Place, names->n_frames);
  g_autofree TnStackId *pending = g_new(TnStackId, names->n_frames);
  g_autoptr(GArray) charges = g_array_new(FALSE, FALSE, sizeof(Charge));
  gboolean is_filtered =
      self->n_strands > 1 && tn_measure_is_filtered(self->spec.measure, query->recording);
  g_autofree guint8 *counted = is_filtered ? tn_counted_functions_new(query, error) : NULL;
  if (is_filtered && counted == NULL)
    return FALSE;
  if (self->spec.my_code)
    counted = leave_out_framework(names, counted);
  guint32 no_stack_key =
      tn_profile_keys_get_other(keys, counted != NULL ? _("[other code]") : _("[no stack]"));
  Builder builder = {self, keys, names, places, pending, no_stack_key, counted, charges};
  for (guint i = 0; i < self->n_strands; i++) {
    builder.layer = self->strands[i].layer + layer_offset;
    if (!read_measure(&builder, query, self->strands[i].measure, error))
      return FALSE;
    if (builder.layer == 0)
      self->total = builder.total;
    else if (self->total.samples == 0)
      self->total.samples = builder.total.samples;
  }
  add_charges_by_thread(&builder, tn_recording_get_outline(query->recording));
  return !g_cancellable_set_error_if_cancelled(query->cancellable, error);
}

static void add_strand(TnProfile *self, TnMeasure measure) {
  gboolean has_amount = tn_measure_get_info(measure)->has_bytes || measure == TN_MEASURE_BLOCKED ||
                        (measure == TN_MEASURE_CALLS && self->timed);
  guint layer = self->n_strands * get_layers_per_strand(self);
  self->strands[self->n_strands++] = (TnStrand){measure, layer, has_amount};
}

/* Some sources report compilations and loads, but not who caused them. */
static gboolean has_stacks(const TnQuery *query, TnMeasure measure) {
  g_autoptr(TnWeights) weights = tn_weights_new(query, measure, NULL);
  for (TnSiteId site = 0; weights != NULL && site < weights->names->n_sites; site++) {
    if (weights->by_site[site].count > 0 && weights->names->sites[site].stack != 0)
      return TRUE;
  }
  return FALSE;
}

static void choose_strands(TnProfile *self, const TnQuery *query) {
  static const TnMeasure costs[] = {TN_MEASURE_CALLS, TN_MEASURE_BLOCKED, TN_MEASURE_CPU_SAMPLES,
                                    TN_MEASURE_ALLOCATED};
  static const TnMeasure loads[] = {TN_MEASURE_COMPILED, TN_MEASURE_ASSEMBLIES};
  TnMeasure measure = self->spec.measure;
  TnContents contents = tn_recording_get_outline(query->recording)->contents;
  TnContents other =
      self->spec.compares ? tn_recording_get_outline(query->baseline)->contents : contents;
  self->timed = (contents & other & TN_CONTENTS_CALL_TIMES) != 0;
  add_strand(self, measure);
  /* Calls have no type or size, so beside a choice of objects their figures would mislead. */
  if (!self->spec.companions || tn_selection_is_of_objects(query->selection))
    return;
  guint max_strands = TN_MAX_LAYERS / get_layers_per_strand(self);
  for (gsize i = 0; i < G_N_ELEMENTS(costs) && self->n_strands < max_strands; i++) {
    const TnMeasureInfo *info = tn_measure_get_info(costs[i]);
    /* Among all frames, the paths of filtered calls would have no place. */
    if (tn_measure_is_filtered(costs[i], query->recording) &&
        !tn_measure_is_filtered(measure, query->recording))
      continue;
    if (costs[i] != measure && !(info->of_objects && tn_measure_get_info(measure)->of_objects) &&
        (contents & info->needs) != 0 && (other & info->needs) != 0)
      add_strand(self, costs[i]);
  }
  if (self->spec.compares || tn_measure_is_filtered(measure, query->recording))
    return;
  for (gsize i = 0; i < G_N_ELEMENTS(loads); i++) {
    if (loads[i] != measure && has_stacks(query, loads[i]))
      add_strand(self, loads[i]);
  }
}

/* These are numbers that mean nothing in another recording. */
static gboolean check_comparable(const TnQuery *query, GError **error) {
  static const TnFacet local[] = {TN_FACET_STACK, TN_FACET_THREAD, TN_FACET_MIN_ADDRESS,
                                  TN_FACET_MAX_ADDRESS, TN_FACET_OBJECT};
  for (gsize i = 0; i < G_N_ELEMENTS(local); i++) {
    if (tn_selection_has(query->selection, local[i]))
      return tn_fail(error, TN_ERROR_USAGE,
                     _("A stack, thread or address belongs to one recording; remove that filter "
                       "to compare two"));
  }
  return TRUE;
}

TnProfile *tn_profile_new(const TnQuery *query, const TnProfileSpec *spec, GError **error) {
  if (spec->compares && !check_comparable(query, error))
    return NULL;
  g_autoptr(TnProfile) self = g_new0(TnProfile, 1);
  self->recording = query->recording;
  self->spec = *spec;
  self->labels = g_array_new(FALSE, FALSE, sizeof(TnLabel));
  self->selected = g_array_new(FALSE, TRUE, 1);
  self->texts = g_string_chunk_new(4096);
  choose_strands(self, query);
  self->tree = tn_path_tree_new(self->n_strands * get_layers_per_strand(self));

  g_autoptr(TnProfileKeys) keys = tn_profile_keys_new(self, query->selection);
  self->rest_key = tn_profile_keys_get_other(keys, _("[more]"));
  TnQuery older = {query->baseline, NULL, query->selection, query->cancellable};
  if (!read_recording(self, keys, query, 0, error) ||
      (spec->compares && !read_recording(self, keys, &older, TN_BASELINE_LAYERS, error)))
    return NULL;
  tn_path_tree_finish(self->tree);
  return g_steal_pointer(&self);
}

void tn_profile_free(TnProfile *self) {
  g_clear_pointer(&self->tree, tn_path_tree_free);
  g_array_unref(self->labels);
  g_array_unref(self->selected);
  g_string_chunk_free(self->texts);
  g_free(self);
}

void tn_profile_replace_tree(TnProfile *self, TnPathTree *tree) {
  tn_path_tree_free(self->tree);
  self->tree = tree;
}

TnTable *tn_profile_new_table(const TnProfile *self, const GArray *columns) {
  TnTable *table = tn_table_new(self->recording, (const TnColumn *)columns->data, columns->len);
  tn_table_set_measure(table, self->spec.measure, &self->total);
  if (self->spec.my_code)
    tn_table_add_note(table,
                      _("Only your code is shown. What the framework does counts for its caller."));
  if (self->spec.measure == TN_MEASURE_SNAPSHOT &&
      !(tn_recording_get_outline(self->recording)->contents & TN_CONTENTS_ALLOCATIONS))
    tn_table_add_note(table, _("The snapshot's objects have no stacks. To see who allocated them, "
                               "record the program from its start with “tenure run”."));
  return table;
}
