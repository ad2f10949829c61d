#include "readers/clr-log/log-regions.h"

#include "base/order.h"

#define MAX_GAP_BYTES ((guint64)1 << 20)

typedef struct {
  guint64 start;
  guint64 end;
  gboolean had_survivors;
  guint64 settled_after; /* the count of collections when its end was last known */
} Region;

struct TnLogRegions {
  TnModel *model;
  GTree *by_start;
  guint64 n_collections;
};

static int compare_starts(gconstpointer first, gconstpointer second, gpointer unused) {
  guint64 a = ((const Region *)first)->start, b = ((const Region *)second)->start;
  return TN_COMPARE(a, b);
}

TnLogRegions *tn_log_regions_new(TnModel *model) {
  TnLogRegions *self = g_new(TnLogRegions, 1);
  *self = (TnLogRegions){model, g_tree_new_full(compare_starts, NULL, g_free, NULL)};
  return self;
}

void tn_log_regions_free(TnLogRegions *self) {
  g_tree_unref(self->by_start);
  g_free(self);
}

static gboolean reaches(const Region *region, guint64 address) {
  return address <= region->end || address - region->end <= MAX_GAP_BYTES;
}

static GTreeNode *find_after(TnLogRegions *self, guint64 address) {
  return g_tree_upper_bound(self->by_start, &(Region){address});
}

/* The region that starts at or before `address` and reaches it; a new one if there is none. */
static Region *find_region(TnLogRegions *self, guint64 address) {
  GTreeNode *after = find_after(self, address);
  GTreeNode *before =
      after != NULL ? g_tree_node_previous(after) : g_tree_node_last(self->by_start);
  if (before != NULL && reaches(g_tree_node_key(before), address))
    return g_tree_node_key(before);
  Region *region = g_new(Region, 1);
  *region = (Region){address, address, FALSE, self->n_collections};
  g_tree_insert(self->by_start, region, NULL);
  return region;
}

static Region *extend(TnLogRegions *self, Region *region, guint64 end) {
  if (end <= region->end)
    return region;
  region->end = end;
  for (GTreeNode *node; (node = find_after(self, region->start)) != NULL;) {
    Region *next = g_tree_node_key(node);
    if (!reaches(region, next->start))
      break;
    region->end = MAX(region->end, next->end);
    region->had_survivors |= next->had_survivors;
    region->settled_after = MIN(region->settled_after, next->settled_after);
    g_tree_remove(self->by_start, next);
  }
  return region;
}

void tn_log_regions_note_allocation(TnLogRegions *self, guint64 address, guint64 size_bytes) {
  Region *region = find_region(self, address);
  if (address < region->end && region->had_survivors &&
      region->settled_after < self->n_collections) {
    tn_model_free_range(self->model, address, region->end);
    region->end = address;
    region->settled_after = self->n_collections;
  }
  extend(self, region, address + size_bytes);
}

void tn_log_regions_note_survivors(TnLogRegions *self, guint64 old_address, guint64 new_address,
                                   guint64 length_bytes) {
  extend(self, find_region(self, old_address), old_address + length_bytes)->had_survivors = TRUE;
  extend(self, find_region(self, new_address), new_address + length_bytes);
}

void tn_log_regions_note_collection(TnLogRegions *self) {
  self->n_collections++;
}
