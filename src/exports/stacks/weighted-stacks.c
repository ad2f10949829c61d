#include "exports/stacks/weighted-stacks.h"

#include <glib/gi18n.h>

#include "base/order.h"
#include "exports/export.h"

#define NO_STACK_FRAME 0

static gboolean choose_unit(TnWeightedStacks *self, const char *weight, GError **error) {
  if (weight == NULL)
    self->unit = self->amount_unit;
  else if (g_str_equal(weight, "count") || g_str_equal(weight, self->measure->count_key))
    self->unit = TN_UNIT_COUNT;
  else if (g_str_equal(weight, "bytes") && self->amount_unit == TN_UNIT_BYTES)
    self->unit = TN_UNIT_BYTES;
  else if (g_str_equal(weight, "time") && self->amount_unit == TN_UNIT_NANOSECONDS)
    self->unit = TN_UNIT_NANOSECONDS;
  else
    return tn_fail(error, TN_ERROR_USAGE,
                   _("cannot weigh this by “%s”; --weight takes bytes, objects, calls, time or "
                     "samples, where the recording has them"),
                   weight);
  return TRUE;
}

/* A weight such as "calls" implies its measure. */
static TnMeasure choose_measure(const TnQuery *query, const char *weight) {
  if (weight == NULL || tn_selection_has(query->selection, TN_FACET_MEASURE))
    return tn_query_get_measure(query);
  if (g_str_equal(weight, "calls") || g_str_equal(weight, "time"))
    return TN_MEASURE_CALLS;
  return g_str_equal(weight, "samples") ? TN_MEASURE_CPU_SAMPLES : tn_query_get_measure(query);
}

static int compare_stacks(gconstpointer left, gconstpointer right) {
  const TnWeightedStack *a = left, *b = right;
  return a->stack != b->stack ? TN_COMPARE(a->stack, b->stack) : TN_COMPARE(a->type, b->type);
}

/* Sites that differ only in size become one. */
static void list_stacks(TnWeightedStacks *self, const TnWeights *weights) {
  for (TnSiteId id = 0; id < self->names->n_sites; id++) {
    const TnSite *site = &self->names->sites[id];
    TnWeightedStack stack = {site->stack, self->names->types[site->type].group,
                             weights->by_site[id]};
    if (stack.weight.count > 0 || stack.weight.amount > 0)
      g_array_append_val(self->stacks, stack);
  }
  g_array_sort(self->stacks, compare_stacks);
  TnWeightedStack *stacks = (TnWeightedStack *)self->stacks->data;
  guint n_kept = 0;
  for (guint i = 0; i < self->stacks->len; i++) {
    if (n_kept > 0 && compare_stacks(&stacks[n_kept - 1], &stacks[i]) == 0)
      tn_weight_add(&stacks[n_kept - 1].weight, &stacks[i].weight);
    else
      stacks[n_kept++] = stacks[i];
  }
  g_array_set_size(self->stacks, n_kept);
}

static guint32 intern_frame(TnWeightedStacks *self, GHashTable *frames, const char *name) {
  guint32 frame = GPOINTER_TO_UINT(g_hash_table_lookup(frames, name));
  if (frame != NO_STACK_FRAME)
    return frame;
  g_hash_table_insert(frames, (char *)name, GUINT_TO_POINTER(self->frame_names->len));
  g_ptr_array_add(self->frame_names, (char *)name);
  return self->frame_names->len - 1;
}

static void name_frames(TnWeightedStacks *self) {
  const TnNames *names = self->names;
  g_autoptr(GHashTable) frames = g_hash_table_new(g_str_hash, g_str_equal);
  g_ptr_array_add(self->frame_names, _("(no stack)"));
  self->frame_of_function = g_new(guint32, names->n_functions);
  self->frame_of_type = g_new(guint32, names->n_types);
  for (TnFunctionId id = 0; id < names->n_functions; id++)
    self->frame_of_function[id] = intern_frame(self, frames, names->functions[id].name);
  for (TnTypeId id = 0; id < names->n_types; id++)
    self->frame_of_type[id] = intern_frame(self, frames, names->types[id].name);
}

TnWeightedStacks *tn_weighted_stacks_new(const TnQuery *query, GError **error) {
  const char *weight = tn_selection_get_option(query->selection, "weight");
  TnMeasure measure = choose_measure(query, weight);
  g_autoptr(TnWeights) weights = tn_weights_new(query, measure, error);
  if (weights == NULL)
    return NULL;
  g_autoptr(TnWeightedStacks) self = g_new0(TnWeightedStacks, 1);
  self->names = weights->names;
  self->measure = tn_measure_get_info(measure);
  self->stacks = g_array_new(FALSE, FALSE, sizeof(TnWeightedStack));
  self->frame_names = g_ptr_array_new();
  gboolean timed = (measure == TN_MEASURE_CALLS || measure == TN_MEASURE_BLOCKED) &&
                   (tn_recording_get_outline(query->recording)->contents & TN_CONTENTS_CALL_TIMES);
  self->amount_unit = self->measure->has_bytes ? TN_UNIT_BYTES
                      : timed                  ? TN_UNIT_NANOSECONDS
                                               : TN_UNIT_COUNT;
  if (!choose_unit(self, weight, error))
    return NULL;
  self->title =
      tn_export_dup_title(query->recording, _(self->measure->title), weights->total.samples > 0);
  list_stacks(self, weights);
  name_frames(self);
  return g_steal_pointer(&self);
}

void tn_weighted_stacks_free(TnWeightedStacks *self) {
  g_array_unref(self->stacks);
  g_ptr_array_unref(self->frame_names);
  g_free(self->frame_of_function);
  g_free(self->frame_of_type);
  g_free(self->title);
  g_free(self);
}

guint64 tn_weighted_stacks_get_weight(const TnWeightedStacks *self, guint index) {
  const TnWeight *weight = &g_array_index(self->stacks, TnWeightedStack, index).weight;
  return self->unit == TN_UNIT_COUNT ? weight->count : weight->amount;
}

void tn_weighted_stacks_get_frames(const TnWeightedStacks *self, guint index, GArray *frames) {
  const TnWeightedStack *stack = &g_array_index(self->stacks, TnWeightedStack, index);
  g_array_set_size(frames, 0);
  if (stack->type != 0)
    g_array_append_val(frames, self->frame_of_type[stack->type]);
  for (TnStackId id = stack->stack; id != 0; id = self->names->frames[id].parent)
    g_array_append_val(frames, self->frame_of_function[self->names->frames[id].function]);
  if (frames->len == 0)
    g_array_append_vals(frames, &(guint32){NO_STACK_FRAME}, 1);
}
