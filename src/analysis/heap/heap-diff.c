#include "analysis/heap/heap-diff.h"

#include <glib/gi18n.h>

#include "analysis/heap/routes.h"
#include "analysis/units.h"
#include "base/order.h"

enum { OLDER, NEWER, N_SIDES };

typedef struct {
  const char *type, *root, *route, *allocated_by;
  GStrv path;
  TnStackId stack;
  TnWeight sides[N_SIDES];
  TnWeight added; /* the objects of the newer that the older did not have */
} Change;

typedef struct {
  TnDiffKind kind;
  TnQuery queries[N_SIDES];
  TnSelection *selections[N_SIDES];
  const TnSnapshotInfo *snapshots[N_SIDES];
  gboolean follows_objects;
  guint distance; /* in snapshots, within one recording */
  GArray *changes;
  GHashTable *numbers; /* of changes, plus one, by their keys */
  GStringChunk *texts;

  /* Of the side that is being read. */
  guint side;
  const TnNames *names;
  guint32 *site_changes; /* plus one */
  TnAllocators *allocators;
} Diff;

static void clear_change(gpointer change) {
  g_strfreev(((Change *)change)->path);
}

static void clear_diff(Diff *self) {
  for (guint side = 0; side < N_SIDES; side++)
    tn_selection_free(self->selections[side]);
  g_array_unref(self->changes);
  g_hash_table_unref(self->numbers);
  g_string_chunk_free(self->texts);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Diff, clear_diff)

static gboolean choose_snapshots(Diff *self, const TnQuery *query, GError **error) {
  for (guint side = 0; side < N_SIDES; side++) {
    TnSelection *selection = self->selections[side] = tn_selection_copy(query->selection);
    tn_selection_unset(selection, TN_FACET_NEW_SINCE);
    tn_selection_unset(selection, TN_FACET_OBJECT);
    self->queries[side] = (TnQuery){query->recording, NULL, selection, query->cancellable};
  }
  self->snapshots[NEWER] = tn_query_get_snapshot(&self->queries[NEWER], error);
  if (self->snapshots[NEWER] == NULL)
    return FALSE;
  if (query->baseline != NULL) {
    self->queries[OLDER].recording = query->baseline;
    tn_selection_unset(self->selections[OLDER], TN_FACET_SNAPSHOT);
    /* A stack's id means nothing in another recording. */
    tn_selection_unset(self->selections[OLDER], TN_FACET_STACK);
    tn_selection_unset(self->selections[NEWER], TN_FACET_STACK);
  } else {
    gint64 newer = self->snapshots[NEWER]->number;
    gint64 older = tn_selection_get(query->selection, TN_FACET_NEW_SINCE, newer - 1);
    if (older < 1 || older >= newer)
      return tn_fail(error, TN_ERROR_ABSENT,
                     _("A comparison needs an earlier snapshot: take another, or give a second "
                       "recording"));
    tn_selection_set(self->selections[OLDER], TN_FACET_SNAPSHOT, older);
    self->distance = newer - older;
    self->follows_objects = tn_recording_follows_objects(query->recording);
  }
  if (self->kind == TN_DIFF_BY_OBJECT && !self->follows_objects)
    return tn_fail(error, TN_ERROR_ABSENT,
                   _("Objects can be compared one by one only within a recording of “tenure run” "
                     "or “tenure attach”; compare by type or by path"));
  self->snapshots[OLDER] = tn_query_get_snapshot(&self->queries[OLDER], error);
  return self->snapshots[OLDER] != NULL;
}

static Change *get_change(const Diff *self, guint32 number) {
  return &g_array_index(self->changes, Change, number);
}

/* Takes `key`. */
static guint32 find_change(Diff *self, char *key) {
  guint32 number = GPOINTER_TO_UINT(g_hash_table_lookup(self->numbers, key));
  if (number != 0) {
    g_free(key);
    return number - 1;
  }
  g_array_set_size(self->changes, self->changes->len + 1);
  g_hash_table_insert(self->numbers, key, GUINT_TO_POINTER(self->changes->len));
  return self->changes->len - 1;
}

static guint32 find_site_change(Diff *self, TnSiteId id) {
  if (self->site_changes[id] == 0) {
    const TnSite *site = &self->names->sites[id];
    const char *type = self->names->types[site->type].name;
    TnStackId stack = self->kind == TN_DIFF_BY_OBJECT ? site->stack : 0;
    guint32 number = find_change(self, g_strdup_printf("%u %s", stack, type));
    get_change(self, number)->type = type;
    get_change(self, number)->stack = stack;
    self->site_changes[id] = number + 1;
  }
  return self->site_changes[id] - 1;
}

static void add_facts(const TnFact *facts, gsize n_facts, gpointer data) {
  Diff *self = data;
  for (const TnFact *fact = facts; fact < facts + n_facts; fact++) {
    guint32 number = find_site_change(self, fact->site);
    tn_weight_add(&get_change(self, number)->sides[self->side], &fact->weight);
    if (self->side == OLDER || (self->follows_objects && fact->tick < self->snapshots[OLDER]->tick))
      continue;
    tn_weight_add(&get_change(self, number)->added, &fact->weight);
    tn_allocators_add(self->allocators, number, self->names->sites[fact->site].stack,
                      fact->weight.amount);
  }
}

static gboolean read_sites(Diff *self, GError **error) {
  const TnQuery *query = &self->queries[self->side];
  self->names = tn_recording_get_names(query->recording, error);
  if (self->names == NULL)
    return FALSE;
  g_autofree guint32 *site_changes = self->site_changes = g_new0(guint32, self->names->n_sites);
  g_autoptr(TnAllocators) allocators = self->allocators = tn_allocators_new(self->names);
  if (!tn_facts_scan(query, TN_MEASURE_SNAPSHOT, add_facts, self, error))
    return FALSE;
  for (guint32 number = 0; self->side == NEWER && number < self->changes->len; number++) {
    Change *change = get_change(self, number);
    change->allocated_by = self->kind == TN_DIFF_BY_OBJECT
                               ? tn_allocators_get_method(allocators, change->stack)
                               : tn_allocators_get_leader(allocators, number);
  }
  return TRUE;
}

static void add_route(Diff *self, const TnRoutes *routes, guint32 number) {
  const TnRouteWeight *own = &tn_routes_get(routes, number)->own;
  Change *change = get_change(self, find_change(self, tn_routes_dup_key(routes, number)));
  g_autofree char *route = tn_routes_format(routes, number);
  change->type = tn_routes_get_name(routes, number);
  change->root =
      g_string_chunk_insert_const(self->texts, tn_routes_get_root(routes, number)->title);
  change->route = g_string_chunk_insert(self->texts, route);
  if (change->path == NULL)
    change->path = tn_routes_dup_types(routes, number);
  tn_weight_add(&change->sides[self->side], &(TnWeight){own->objects, own->bytes});
  if (self->side == NEWER) {
    tn_weight_add(&change->added, &(TnWeight){own->new_objects, own->new_bytes});
    change->allocated_by = tn_allocators_get_leader(routes->allocators, number);
  }
}

static gboolean read_routes(Diff *self, GError **error) {
  gboolean tells_new = self->side == NEWER && self->follows_objects;
  g_autoptr(TnHeap) heap = tn_heap_open(&self->queries[self->side],
                                        TN_HEAP_PATHS | (tells_new ? TN_HEAP_SIGHTINGS : 0), error);

  g_autoptr(TnRoutes) routes =
      heap != NULL ? tn_routes_new_shortest(heap, tells_new ? self->distance : G_MAXUINT, error)
                   : NULL;
  for (guint32 number = 0; routes != NULL && number < routes->routes->len; number++)
    if (tn_routes_get(routes, number)->own.objects > 0)
      add_route(self, routes, number);
  return routes != NULL;
}

static gint64 get_bytes_delta(const Change *change) {
  return (gint64)(change->sides[NEWER].amount - change->sides[OLDER].amount);
}

static int compare_changes(gconstpointer a, gconstpointer b, gpointer data) {
  const Change *left = a, *right = b;
  gboolean by_object = ((const Diff *)data)->kind == TN_DIFF_BY_OBJECT;
  gint64 first = by_object ? (gint64)left->added.amount : get_bytes_delta(left);
  gint64 second = by_object ? (gint64)right->added.amount : get_bytes_delta(right);
  return TN_COMPARE(second, first);
}

static gboolean has_changed(const Diff *self, const Change *change) {
  return change->sides[OLDER].count != change->sides[NEWER].count || get_bytes_delta(change) != 0 ||
         (self->kind == TN_DIFF_BY_OBJECT && change->added.count > 0);
}

enum {
  TYPE,
  OBJECTS_DELTA,
  BYTES_DELTA,
  OBJECTS,
  BYTES,
  NEW_OBJECTS,
  NEW_BYTES,
  KEPT_OBJECTS,
  FREED_OBJECTS,
  ALLOCATED_BY,
  ROOT,
  ROUTE,
  PATH,
  FRAMES,
  N_COLUMNS
};

static const TnColumn columns[N_COLUMNS] = {
    {"type", N_("Type"), TN_CELL_TEXT, 0, TN_FACET_TYPE},
    {"objects_delta", N_("Objects Change"), TN_CELL_COUNT, TN_COLUMN_SIGNED},
    {"bytes_delta", N_("Bytes Change"), TN_CELL_BYTES, TN_COLUMN_SIGNED},
    {"objects", N_("Objects Now"), TN_CELL_COUNT},
    {"bytes", N_("Bytes Now"), TN_CELL_BYTES},
    {"new_objects", N_("New"), TN_CELL_COUNT},
    {"new_bytes", N_("New Bytes"), TN_CELL_BYTES},
    {"kept_objects", N_("Kept"), TN_CELL_COUNT},
    {"freed_objects", N_("Freed"), TN_CELL_COUNT},
    {"allocated_by", N_("Allocated By"), TN_CELL_TEXT},
    {"root", N_("Root"), TN_CELL_TEXT},
    {"route", N_("Path"), TN_CELL_TEXT},
    {"path", N_("Types"), TN_CELL_TEXTS},
    {"frames", N_("Stack"), TN_CELL_STACK, 0, TN_FACET_STACK},
};

static void show_columns(const Diff *self, TnTable *table) {
  enum { HIDDEN = TN_COLUMN_HIDDEN, DETAIL = TN_COLUMN_DETAIL, DERIVED = TN_COLUMN_DERIVED };
  static const guint flags[N_COLUMNS][3] = {
      /* By type, by path, by object. */
      [OBJECTS_DELTA] = {0, 0, DETAIL},
      [BYTES_DELTA] = {TN_COLUMN_WEIGHT, TN_COLUMN_WEIGHT, DETAIL},
      [OBJECTS] = {DERIVED, DETAIL, DETAIL},
      [BYTES] = {DERIVED, DETAIL, DETAIL},
      [NEW_OBJECTS] = {HIDDEN, DETAIL, 0},
      [NEW_BYTES] = {HIDDEN, DETAIL, TN_COLUMN_WEIGHT},
      [KEPT_OBJECTS] = {HIDDEN, HIDDEN, 0},
      [FREED_OBJECTS] = {HIDDEN, HIDDEN, 0},
      [ALLOCATED_BY] = {DERIVED, DETAIL, 0},
      [ROOT] = {HIDDEN, 0, HIDDEN},
      [ROUTE] = {HIDDEN, 0, HIDDEN},
      [PATH] = {HIDDEN, DETAIL, HIDDEN},
      [FRAMES] = {HIDDEN, HIDDEN, DETAIL},
  };
  for (guint i = 0; i < N_COLUMNS; i++)
    tn_table_set_column_flags(table, i, columns[i].flags | flags[i][self->kind]);
  TnContents contents = tn_recording_get_outline(self->queries[NEWER].recording)->contents;
  if ((contents & TN_CONTENTS_ALLOCATIONS) == 0)
    tn_table_set_column_flags(table, ALLOCATED_BY,
                              self->kind == TN_DIFF_BY_TYPE ? TN_COLUMN_HIDDEN : TN_COLUMN_DETAIL);
}

static void add_row(const Diff *self, TnTable *table, const Change *change) {
  gint64 older = (gint64)change->sides[OLDER].count, newer = (gint64)change->sides[NEWER].count;
  gint64 kept = newer - (gint64)change->added.count;
  tn_table_add_row(table, (TnCell[N_COLUMNS]){
                              {.text = change->type},
                              {newer - older},
                              {get_bytes_delta(change)},
                              {newer},
                              {(gint64)change->sides[NEWER].amount},
                              {self->follows_objects ? (gint64)change->added.count : TN_UNKNOWN},
                              {self->follows_objects ? (gint64)change->added.amount : TN_UNKNOWN},
                              {kept},
                              {MAX(older - kept, 0)},
                              {.text = change->allocated_by},
                              {.text = change->root},
                              {.text = change->route},
                              {.texts = (const char *const *)change->path},
                              {change->stack != 0 ? (gint64)change->stack : TN_UNKNOWN},
                          });
}

static void add_rows(const Diff *self, TnTable *table, guint max_rows) {
  g_autoptr(GPtrArray) changed = g_ptr_array_new();
  for (guint32 number = 0; number < self->changes->len; number++)
    if (has_changed(self, get_change(self, number)))
      g_ptr_array_add(changed, get_change(self, number));
  /* The largest changes lie at both ends, unless rows go by new bytes. */
  guint n_left_out = self->kind != TN_DIFF_BY_TYPE ? MAX(changed->len, max_rows) - max_rows : 0;
  guint first_left_out = self->kind == TN_DIFF_BY_OBJECT ? max_rows : max_rows - max_rows / 4;
  g_autofree char *count = tn_format_count(n_left_out);
  g_autofree char *name = g_strdup_printf(_("(%s smaller changes)"), count);
  Change rest = {name, "", ""};
  for (guint i = 0; i < changed->len; i++) {
    const Change *change = changed->pdata[i];
    if (i < first_left_out || i >= first_left_out + n_left_out) {
      add_row(self, table, change);
      continue;
    }
    tn_weight_add(&rest.sides[OLDER], &change->sides[OLDER]);
    tn_weight_add(&rest.sides[NEWER], &change->sides[NEWER]);
    tn_weight_add(&rest.added, &change->added);
  }
  if (n_left_out > 0)
    add_row(self, table, &rest);
}

static TnTable *new_table(const Diff *self, guint max_rows) {
  const TnSnapshotInfo *older = self->snapshots[OLDER], *newer = self->snapshots[NEWER];
  TnRecording *recording = self->queries[NEWER].recording;
  TnTable *table = tn_snapshot_table_new(recording, newer, columns, N_COLUMNS);
  show_columns(self, table);
  add_rows(self, table, max_rows);
  if (self->follows_objects)
    tn_selection_set(tn_table_get_common_link(table), TN_FACET_NEW_SINCE, older->number);
  if (self->queries[OLDER].recording == recording)
    tn_table_add_note(table, _("From snapshot %u to snapshot %u."), older->number, newer->number);
  if (!older->complete)
    tn_table_add_note(table, _("The older snapshot is incomplete, so growth may be overstated."));
  return table;
}

TnTable *tn_heap_diff_table_new(const TnQuery *query, TnDiffKind kind, guint max_rows,
                                GError **error) {
  g_auto(Diff) self = {
      .kind = kind,
      .changes = g_array_new(FALSE, TRUE, sizeof(Change)),
      .numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
      .texts = g_string_chunk_new(4096),
  };
  g_array_set_clear_func(self.changes, clear_change);
  if (!choose_snapshots(&self, query, error))
    return NULL;
  for (self.side = 0; self.side < N_SIDES; self.side++)
    if (!(kind == TN_DIFF_BY_PATH ? read_routes(&self, error) : read_sites(&self, error)))
      return NULL;
  g_array_sort_with_data(self.changes, compare_changes, &self);
  return new_table(&self, max_rows);
}
