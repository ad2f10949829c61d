#include "analysis/gc/findings.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/facts.h"
#include "analysis/gc/gc-list.h"
#include "analysis/units.h"
#include "base/time-units.h"

#define MB G_GINT64_CONSTANT(1000000)

enum { KIND, TITLE, DETAIL, COLLECTIONS, PAUSE };

static const TnColumn columns[] = {
    [KIND] = {"kind", N_("Kind"), TN_CELL_TEXT, TN_COLUMN_DETAIL},
    [TITLE] = {"title", N_("Finding"), TN_CELL_TEXT},
    [DETAIL] = {"detail", N_("Detail"), TN_CELL_TEXT, TN_COLUMN_PROSE},
    [COLLECTIONS] = {"collections", N_("Collections"), TN_CELL_COUNT},
    [PAUSE] = {"pause_ms", N_("Paused"), TN_CELL_TIME, TN_COLUMN_WEIGHT},
};

typedef struct {
  const TnQuery *query;
  const TnGcList *list;
  const TnNames *names;
  TnTable *table;
  GPtrArray *texts; /* freed at the end */
} Findings;

/* The program's own collections that pass a test. */
typedef struct {
  guint count;
  gint64 pause_ns;
  const TnGc *longest, *last;
} Group;

typedef gboolean (*Test)(const TnGc *gc);

static const char *keep(Findings *self, char *text) {
  g_ptr_array_add(self->texts, text);
  return text;
}

#define TEXT(...) keep(self, g_strdup_printf(__VA_ARGS__))
#define TIME(ns) keep(self, tn_format_time(ns))
#define BYTES(bytes) keep(self, tn_format_bytes(bytes))
#define COUNT(count) keep(self, tn_format_count(count))
#define SHARE(part, whole) keep(self, tn_format_share((double)(part) / (double)MAX(whole, 1)))

static gboolean is_in(const TnGc *gc, Test test) {
  return !gc->collection->for_snapshot && (test == NULL || test(gc));
}

static Group gather(const Findings *self, Test test) {
  Group group = {0, TN_UNKNOWN};
  for (const TnGc *gc = self->list->items; gc < self->list->items + self->list->n_items; gc++) {
    if (!is_in(gc, test))
      continue;
    group.count++;
    group.last = gc;
    tn_accumulate_known(&group.pause_ns, gc->collection->pause_ns);
    if (group.longest == NULL || gc->collection->pause_ns > group.longest->collection->pause_ns)
      group.longest = gc;
  }
  return group;
}

static gint64 add_up(const Findings *self, Test test, TnDetail detail) {
  gint64 total = 0;
  for (const TnGc *gc = self->list->items; gc < self->list->items + self->list->n_items; gc++)
    if (is_in(gc, test))
      tn_accumulate_known(&total, gc->details[detail]);
  return total;
}

static void add(Findings *self, const char *kind, Group group, const char *title,
                const char *detail) {
  tn_table_add_row(self->table, (TnCell[]){{.text = kind},
                                           {.text = title},
                                           {.text = detail},
                                           {.integer = group.count},
                                           {.integer = group.pause_ns}});
}

static void find_time_paused(Findings *self) {
  Group all = gather(self, NULL);
  gint64 span_ns = self->list->end_ns - self->list->start_ns;
  if (all.pause_ns >= 10 * TN_NS_PER_MS && all.pause_ns >= span_ns / 10)
    add(self, "time-paused", all,
        TEXT(_("The program was paused for %s of the time"), SHARE(all.pause_ns, span_ns)),
        _("Pauses grow with what survives, and come more often the more is allocated. The other "
          "findings, and the pauses by phase, say which it is."));
}

static void explain_longest(Findings *self) {
  static const char *const advice[TN_N_PHASES] = {
      N_("A thread was slow to reach a safe point, or had no processor to run on."),
      N_("That grows with the number of threads, the depth of their stacks, and what only they "
         "keep alive."),
      N_("That grows with the objects that have finalizers, and with weak references."),
      N_("That grows with the number of GC handles, and with all that static fields keep alive."),
      N_("That grows with old objects, such as large arrays and caches, that are made to point to "
         "new ones."),
      N_("That grows with the entries of ConditionalWeakTables."),
      N_("That is work shared between heaps, or redone when the mark stack overflowed."),
      N_("That grows with the number of objects in the collected generations."),
      N_("That grows with the survivors' references, and with stacks and handles."),
      N_("That grows with the bytes that survive."),
      N_("That grows with the size of the collected generations."),
      N_("That grows with stacks, handles and the references changed while it marked."),
      N_("The events do not time that part; it includes restarting the threads."),
  };
  const TnGc *gc = gather(self, NULL).longest;
  TnPhase phase = gc != NULL ? tn_gc_get_longest_phase(gc) : TN_N_PHASES;
  if (phase == TN_N_PHASES || gc->collection->pause_ns < TN_NS_PER_MS)
    return;
  const TnCollection *collection = gc->collection;
  gint64 phase_ns = tn_gc_get_phase_ns(gc, phase);
  gboolean is_ours = phase >= TN_PHASE_BACKGROUND && tn_gc_reported_survivors(gc);
  add(self, "longest-pause", (Group){1, collection->pause_ns},
      TEXT(_("The longest pause, %s, went most to %s"), TIME(collection->pause_ns),
           is_ours ? _("work that includes the report of survivors") : tn_phase_get_title(phase)),
      TEXT(_("Collection %u, of generation %d, at %s, spent %s (%s) on it. %s"), collection->number,
           collection->generation, TIME(collection->start_ns), TIME(phase_ns),
           SHARE(phase_ns, collection->pause_ns),
           is_ours ? _("The program pays for that report only while it is recorded.")
                   : _(advice[phase])));
}

static gboolean is_induced(const TnGc *gc) {
  return gc->collection->induced == 1;
}

/* The innermost method that is not the runtime's own. */
static const char *find_caller(const Findings *self, guint64 stack) {
  for (; stack != 0 && stack < self->names->n_frames; stack = self->names->frames[stack].parent) {
    const char *name = tn_names_get_function(self->names, stack)->name;
    if (!g_str_has_prefix(name, "System.GC.") && !g_str_has_prefix(name, "0x") && *name != '[' &&
        strstr(name, "IL_STUB") == NULL)
      return name;
  }
  return NULL;
}

static void find_induced(Findings *self) {
  Group group = gather(self, is_induced);
  if (group.count == 0)
    return;
  const char *caller = find_caller(self, group.longest->details[TN_DETAIL_STACK]);
  const char *advice = _("GC.Collect pauses the program, and promotes objects that would have died "
                         "young. Remove the call unless it was measured to help.");
  add(self, "induced", group,
      TEXT(ngettext("%s collection was induced", "%s collections were induced", group.count),
           COUNT(group.count)),
      caller != NULL ? TEXT(_("The longest came from %s. %s"), caller, advice) : advice);
}

static gboolean is_for_large_object(const TnGc *gc) {
  gint64 reason = gc->details[TN_DETAIL_REASON_CODE];
  return reason == TN_REASON_LARGE_ALLOCATION || reason == TN_REASON_LARGE_HEAP_FULL;
}

static const char *find_largest_large_type(const Findings *self) {
  g_autoptr(TnSelection) selection = tn_selection_new();
  tn_selection_set(selection, TN_FACET_START_NS, self->list->start_ns);
  tn_selection_set(selection, TN_FACET_END_NS, self->list->end_ns);
  tn_selection_set(selection, TN_FACET_MIN_SIZE, TN_LARGE_OBJECT_BYTES);
  TnQuery query = *self->query;
  query.selection = selection;
  g_autoptr(TnWeights) weights = tn_weights_new(&query, TN_MEASURE_ALLOCATED, NULL);
  if (weights == NULL || weights->total.amount == 0)
    return NULL;
  g_autofree TnWeight *by_type = tn_weights_sum_by_type(weights);
  TnTypeId largest = 0;
  for (TnTypeId type = 1; type < self->names->n_types; type++)
    largest = by_type[type].amount > by_type[largest].amount ? type : largest;
  return self->names->types[largest].name;
}

static void find_large_objects(Findings *self) {
  Group group = gather(self, is_for_large_object);
  if (group.count < 2)
    return;
  const char *type = find_largest_large_type(self);
  const char *advice = _("Objects of 85,000 bytes or more are freed only by full collections. "
                         "Reuse them, as ArrayPool does, or make them smaller.");
  add(self, "large-objects", group,
      TEXT(_("Large objects triggered %s collections"), COUNT(group.count)),
      type != NULL ? TEXT(_("The most bytes were in %s. %s"), type, advice) : advice);
}

static gboolean is_full(const TnGc *gc) {
  return gc->collection->generation == 2 && gc->details[TN_DETAIL_PROMOTED_BYTES + 2] != TN_UNKNOWN;
}

static gboolean is_older(const TnGc *gc) {
  return gc->collection->generation > 0 && !is_induced(gc) && !is_for_large_object(gc);
}

/* What generation 2 held going into a full collection, less its free space and its survivors. */
static void find_mid_life(Findings *self) {
  gint64 died_bytes = 0, free_bytes = 0;
  for (const TnGc *gc = self->list->items; gc < self->list->items + self->list->n_items; gc++) {
    gint64 held = MAX(gc->collection->generation_before_bytes[2], free_bytes) - free_bytes;
    if (is_full(gc))
      tn_accumulate(&died_bytes, MAX(held - gc->details[TN_DETAIL_PROMOTED_BYTES + 2], 0));
    free_bytes = MAX(gc->details[TN_DETAIL_FREE_BYTES + 2], 0);
  }
  gint64 allocated = add_up(self, NULL, TN_DETAIL_ALLOCATED_BYTES);
  if (allocated > 0 && died_bytes >= 10 * MB && died_bytes >= allocated / 10)
    add(self, "mid-life", gather(self, is_older),
        TEXT(_("%s of objects reached generation 2 and then died"), BYTES(died_bytes)),
        TEXT(
            _("That is %s of what was allocated. Such objects, often in caches and queues, are "
              "promoted twice and then need a full collection. Let them go sooner, or reuse them."),
            SHARE(MIN(died_bytes, allocated), allocated)));
}

static gboolean suspends_slowly(const TnGc *gc) {
  gint64 wait_ns = gc->details[TN_DETAIL_SUSPENSION_NS];
  return wait_ns >= 5 * TN_NS_PER_MS && wait_ns >= gc->collection->pause_ns / 4;
}

static void find_slow_suspension(Findings *self) {
  Group group = gather(self, suspends_slowly);
  if (group.count == 0)
    return;
  group.pause_ns = add_up(self, suspends_slowly, TN_DETAIL_SUSPENSION_NS);
  add(self, "slow-suspension", group,
      TEXT(_("%s went to waiting for threads to stop"), TIME(group.pause_ns)),
      TEXT(_("Collection %u waited %s before it could begin. Look for more busy threads than "
             "processors, a throttled container, or long copies and unsafe loops."),
           group.longest->collection->number,
           TIME(group.longest->details[TN_DETAIL_SUSPENSION_NS])));
}

static gboolean has_many_pins(const TnGc *gc) {
  return gc->details[TN_DETAIL_PINNED_OBJECTS] >= 500;
}

static void find_pinning(Findings *self) {
  Group group = gather(self, has_many_pins);
  if (group.count > 0)
    add(self, "pinning", group,
        TEXT(_("Collections met about %s pinned objects each"),
             COUNT(add_up(self, has_many_pins, TN_DETAIL_PINNED_OBJECTS) / group.count)),
        _("Pinned objects cannot move, so they leave gaps. Pool the buffers of long I/O, or "
          "allocate them on the pinned object heap."));
}

static gboolean finalizes_many(const TnGc *gc) {
  return gc->details[TN_DETAIL_FINALIZABLE_OBJECTS] >= 10000;
}

static void find_finalizers(Findings *self) {
  Group group = gather(self, finalizes_many);
  if (group.count > 0)
    add(self, "finalizers", group,
        TEXT(_("%s dead objects were kept for their finalizers"),
             COUNT(add_up(self, finalizes_many, TN_DETAIL_FINALIZABLE_OBJECTS))),
        _("Each survives at least one more collection, with all that it refers to. Dispose of "
          "them."));
}

static void find_fragmentation(Findings *self) {
  const TnGc *gc = gather(self, is_full).last;
  if (gc == NULL)
    return;
  gint64 small = MAX(gc->details[TN_DETAIL_FREE_BYTES + TN_GENERATION_2], 0);
  gint64 large = MAX(gc->details[TN_DETAIL_FREE_BYTES + TN_GENERATION_LARGE], 0);
  if (small + large >= 50 * MB && small + large >= gc->collection->after_bytes / 3)
    add(self, "fragmentation", (Group){1, TN_UNKNOWN},
        TEXT(_("%s of the heap is gaps between old objects"),
             SHARE(small + large, gc->collection->after_bytes)),
        TEXT(_("After collection %u, generation 2 had %s free and the large object heap %s. The "
               "setting System.GC.ConserveMemory makes the collector compact them."),
             gc->collection->number, BYTES(small), BYTES(large)));
}

static gboolean is_unbalanced(const TnGc *gc) {
  return gc->imbalance >= 1.8 && gc->collection->promoted_bytes >= 10 * MB &&
         !gc->collection->background;
}

static void find_imbalance(Findings *self) {
  Group group = gather(self, is_unbalanced);
  if (group.count > 0)
    add(self, "imbalance", group, _("One heap did much more marking than the others"),
        TEXT(_("In collection %u it promoted %.1f times the mean, while the others waited. A long "
               "linked structure, or one root that holds most objects, does this."),
             group.longest->collection->number, group.longest->imbalance));
}

static gboolean is_short_of_memory(const TnGc *gc) {
  enum { HIGH_LOAD = 3 << 2, PROVISIONAL = 7 << 18, LAST_RESORT = 1 << 12, HARD_LIMIT = 7 << 21 };
  gint64 reason = gc->details[TN_DETAIL_REASON_CODE];
  return (MAX(gc->details[TN_DETAIL_CONDITIONS], 0) &
          (HIGH_LOAD | PROVISIONAL | LAST_RESORT | HARD_LIMIT)) ||
         reason == TN_REASON_LOW_MEMORY || reason == TN_REASON_LOW_MEMORY_BLOCKING;
}

static void find_memory_pressure(Findings *self) {
  Group group = gather(self, is_short_of_memory);
  if (group.count > 0)
    add(self, "memory-pressure", group, _("The collector was short of memory"),
        _("Near the machine's or the container's limit it does full, blocking collections. Raise "
          "the limit, or keep less."));
}

TnTable *tn_gc_findings_new_table(const TnQuery *query, GError **error) {
  static void (*const finders[])(Findings *) = {
      find_time_paused,   explain_longest,      find_induced,        find_large_objects,
      find_mid_life,      find_slow_suspension, find_pinning,        find_finalizers,
      find_fragmentation, find_imbalance,       find_memory_pressure};
  const TnNames *names = tn_recording_get_names(query->recording, error);
  g_autoptr(TnGcList) list = names != NULL ? tn_gc_list_new(query, error) : NULL;
  if (list == NULL)
    return NULL;
  g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
  Findings self = {query, list, names, tn_gc_list_new_table(list, columns, G_N_ELEMENTS(columns)),
                   texts};
  for (gsize i = 0; i < G_N_ELEMENTS(finders); i++)
    finders[i](&self);
  tn_table_sort(self.table, PAUSE, TRUE);
  if (tn_table_get_n_rows(self.table) == 0)
    tn_table_add_note(self.table,
                      list->pause_ns != TN_UNKNOWN
                          ? _("Nothing about the collections stands out.")
                          : _("This recording does not say how long its collections paused."));
  return self.table;
}
