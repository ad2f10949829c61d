#include "model/live-table.h"

#include "base/order.h"

#define REGION_PAGES 64
#define REGION_BYTES ((guint64)REGION_PAGES * TN_LIVE_PAGE_BYTES)

typedef struct {
  TnLiveEntry *entries;
  guint n_entries;
  guint capacity;
} Page;

/* The tree holds only regions that have an entry. */
typedef struct TnLiveRegion {
  guint64 base;
  guint64 occupied; /* a bit for each page that has an entry */
  Page pages[REGION_PAGES];
} Region;

static int compare_bases(gconstpointer a, gconstpointer b, gpointer unused) {
  return tn_compare_uint64(a, b);
}

static void free_region(gpointer data) {
  Region *region = data;
  for (guint i = 0; i < REGION_PAGES; i++)
    g_free(region->pages[i].entries);
  g_free(region);
}

void tn_live_table_init(TnLiveTable *self, TnLiveVisit evict, TnLiveGetSize get_size,
                        gpointer data) {
  *self = (TnLiveTable){.evict = evict, .get_size = get_size, .data = data};
  self->regions = g_tree_new_full(compare_bases, NULL, NULL, free_region);
}

void tn_live_table_clear(TnLiveTable *self) {
  g_tree_destroy(self->regions);
}

static guint get_page_index(guint64 address) {
  return address % REGION_BYTES / TN_LIVE_PAGE_BYTES;
}

static guint64 get_page_base(const Region *region, guint index) {
  return region->base + (guint64)index * TN_LIVE_PAGE_BYTES;
}

/* The region of `address`, or else the next one. */
static Region *seek_region(TnLiveTable *self, guint64 address) {
  guint64 base = address - address % REGION_BYTES;
  if (self->last_region == NULL || self->last_region->base != base) {
    GTreeNode *node = g_tree_lower_bound(self->regions, &base);
    self->last_region = node != NULL ? g_tree_node_value(node) : NULL;
  }
  return self->last_region;
}

static Region *find_region(TnLiveTable *self, guint64 address) {
  Region *region = seek_region(self, address);
  return region != NULL && region->base <= address ? region : NULL;
}

/* How many of the page's entries start before `offset`. */
static guint count_before(const Page *page, guint64 offset) {
  guint end = page->n_entries;
  if (end == 0 || page->entries[end - 1].offset < offset)
    return end;
  return TN_BISECT(i, 0, end, page->entries[i].offset < offset);
}

static void resize_page(Page *page, guint capacity) {
  page->entries = g_renew(TnLiveEntry, page->entries, capacity);
  page->capacity = capacity;
}

static void visit_page(Region *region, guint index, guint64 start, guint64 end, TnLiveVisit visit,
                       gpointer data) {
  Page *page = &region->pages[index];
  guint64 base = get_page_base(region, index);
  guint first = start > base ? count_before(page, start - base) : 0;
  guint last = count_before(page, end - base);
  if (first == last)
    return;
  guint kept_end = first + visit(base, page->entries + first, last - first, data);
  if (kept_end == last)
    return;
  memmove(page->entries + kept_end, page->entries + last,
          (page->n_entries - last) * sizeof *page->entries);
  page->n_entries -= last - kept_end;
  if (page->n_entries <= page->capacity / 4)
    resize_page(page, page->n_entries);
  if (page->n_entries == 0)
    region->occupied &= ~((guint64)1 << index);
}

static void visit_range(TnLiveTable *self, guint64 start, guint64 end, TnLiveVisit visit,
                        gpointer data) {
  for (Region *region; start < end && (region = seek_region(self, start)) != NULL;) {
    guint64 base = region->base;
    guint64 pages = region->occupied & (G_MAXUINT64 << get_page_index(MAX(start, base)));
    for (; pages != 0 && get_page_base(region, __builtin_ctzll(pages)) < end; pages &= pages - 1)
      visit_page(region, __builtin_ctzll(pages), start, end, visit, data);
    if (region->occupied == 0) {
      self->last_region = NULL;
      g_tree_remove(self->regions, &base);
    }
    if (!g_uint64_checked_add(&start, base, REGION_BYTES))
      return;
  }
}

static const Region *find_region_before(TnLiveTable *self, guint64 address) {
  guint64 base = address - address % REGION_BYTES;
  GTreeNode *node = g_tree_lower_bound(self->regions, &base);
  node = node != NULL ? g_tree_node_previous(node) : g_tree_node_last(self->regions);
  return node != NULL ? g_tree_node_value(node) : NULL;
}

/* The start of the object that reaches over `address`, or else `address` itself. */
static guint64 find_start_of_overlap(TnLiveTable *self, guint64 address) {
  const Region *region = find_region(self, address);
  guint index = get_page_index(address);
  guint n_before =
      region != NULL ? count_before(&region->pages[index], address % TN_LIVE_PAGE_BYTES) : 0;
  if (n_before == 0) {
    guint64 earlier = region != NULL ? region->occupied & (((guint64)1 << index) - 1) : 0;
    if (earlier == 0) {
      region = find_region_before(self, address);
      if (region == NULL)
        return address;
      earlier = region->occupied;
    }
    index = 63 - __builtin_clzll(earlier);
    n_before = region->pages[index].n_entries;
  }
  const TnLiveEntry *entry = &region->pages[index].entries[n_before - 1];
  guint64 start = get_page_base(region, index) + entry->offset;
  return address - start < self->get_size(entry, self->data) ? start : address;
}

void tn_live_table_flush(TnLiveTable *self) {
  TnLiveRun *run = &self->run;
  if (run->n_entries == 0)
    return;
  visit_range(self, find_start_of_overlap(self, run->start), run->end, self->evict, self->data);

  Region *region = find_region(self, run->start);
  if (region == NULL) {
    region = self->last_region = g_new0(Region, 1);
    region->base = run->start - run->start % REGION_BYTES;
    g_tree_insert(self->regions, &region->base, region);
  }
  guint index = get_page_index(run->start);
  Page *page = &region->pages[index];
  guint n_entries = page->n_entries + run->n_entries;
  if (n_entries > page->capacity) {
    /* Room for a page full of objects like these, but no more than four times what it has. */
    guint64 full = (guint64)run->n_entries * TN_LIVE_PAGE_BYTES / (run->end - run->start);
    resize_page(page, CLAMP(full + 1, n_entries + n_entries / 8, 4 * (guint64)n_entries - 1));
  }
  guint position = count_before(page, run->entries[0].offset);
  memmove(page->entries + position + run->n_entries, page->entries + position,
          (page->n_entries - position) * sizeof *page->entries);
  memcpy(page->entries + position, run->entries, run->n_entries * sizeof *page->entries);
  page->n_entries = n_entries;
  region->occupied |= (guint64)1 << index;
  run->n_entries = 0;
}

const TnLiveEntry *tn_live_table_find(TnLiveTable *self, guint64 address) {
  const Region *region = find_region(self, address);
  if (region == NULL)
    return NULL;
  const Page *page = &region->pages[get_page_index(address)];
  guint offset = address % TN_LIVE_PAGE_BYTES;
  guint position = self->last_found + 1;
  if (position >= page->n_entries || page->entries[position].offset != offset)
    position = count_before(page, offset);
  if (position == page->n_entries || page->entries[position].offset != offset)
    return NULL;
  self->last_found = position;
  return &page->entries[position];
}

void tn_live_table_visit(TnLiveTable *self, guint64 start, guint64 end, TnLiveVisit visit,
                         gpointer data) {
  tn_live_table_flush(self);
  visit_range(self, start, end, visit, data);
}
