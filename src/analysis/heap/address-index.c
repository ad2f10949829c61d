/* A hash table would miss the cache on every search. Most references point near their source, so
 * the index keeps address order instead: runs of ascending addresses, each cut into buckets. */
#include "analysis/heap/address-index.h"

#include "base/order.h"

#include <stdlib.h>

#define MAX_GAP_BYTES (1 << 20)
#define OBJECTS_PER_BUCKET 4

/* Addresses with the same high half, at consecutive positions. */
typedef struct {
  guint64 start, last;
  guint32 first, length;
  gsize first_bucket;
  guint shift;
} Run;

typedef struct {
  guint64 address;
  guint32 object;
} Placed;

static inline guint32 object_at(const TnAddressIndex *self, guint32 position) {
  return self->order != NULL ? self->order[position] : position;
}

/* Fails if the objects are too far from address order. */
static gboolean find_runs(TnAddressIndex *self) {
  gsize max_runs = self->order != NULL ? G_MAXSIZE : self->length / 16 + 1024;
  Run *run = NULL;
  g_array_set_size(self->runs, 0);
  for (guint32 position = 0; position < self->length; position++) {
    guint64 address = tn_address_index_get(self, object_at(self, position));
    if (run == NULL || address - run->last > MAX_GAP_BYTES || (address ^ run->last) >> 32 != 0) {
      if (self->runs->len == max_runs)
        return FALSE;
      g_array_append_val(self->runs, ((Run){.start = address, .first = position}));
      run = &g_array_index(self->runs, Run, self->runs->len - 1);
    }
    run->last = address;
    run->length++;
  }
  g_array_sort(self->runs, tn_compare_uint64);
  for (guint i = 1; i < self->runs->len; i++)
    if (g_array_index(self->runs, Run, i).start <= g_array_index(self->runs, Run, i - 1).last)
      return FALSE;
  return TRUE;
}

static void sort_objects(TnAddressIndex *self) {
  g_autofree Placed *placed = g_new(Placed, self->length);
  for (guint32 object = 0; object < self->length; object++)
    placed[object] = (Placed){tn_address_index_get(self, object), object};
  qsort(placed, self->length, sizeof *placed, tn_compare_uint64);
  self->order = g_new(guint32, self->length);
  for (guint32 position = 0; position < self->length; position++)
    self->order[position] = placed[position].object;
}

static gsize count_buckets(const Run *run) {
  return ((run->last - run->start) >> run->shift) + 1;
}

/* A bucket holds the first position at or after its address; one more closes the run. */
static void fill_buckets(TnAddressIndex *self, const Run *run) {
  guint32 *buckets = self->buckets + run->first_bucket;
  guint32 end = run->first + run->length;
  gsize filled = 0;
  for (guint32 position = run->first; position < end; position++) {
    guint64 offset = self->lows[object_at(self, position)] - (guint32)run->start;
    while (filled <= offset >> run->shift)
      buckets[filled++] = position;
  }
  buckets[filled] = end;
}

void tn_address_index_seal(TnAddressIndex *self) {
  self->runs = g_array_new(FALSE, FALSE, sizeof(Run));
  if (!find_runs(self)) {
    sort_objects(self);
    find_runs(self);
  }
  gsize n_buckets = 0;
  for (guint i = 0; i < self->runs->len; i++) {
    Run *run = &g_array_index(self->runs, Run, i);
    while (count_buckets(run) > run->length / OBJECTS_PER_BUCKET + 1)
      run->shift++;
    run->first_bucket = n_buckets;
    n_buckets += count_buckets(run) + 1;
  }
  self->buckets = g_new(guint32, n_buckets);
  for (guint i = 0; i < self->runs->len; i++)
    fill_buckets(self, &g_array_index(self->runs, Run, i));
}

void tn_address_index_clear(TnAddressIndex *self) {
  g_free(self->lows);
  tn_steps_clear(&self->highs);
  g_free(self->order);
  g_clear_pointer(&self->runs, g_array_unref);
  g_free(self->buckets);
}

/* The last run that starts at or below `address`, or NULL. */
static inline const Run *find_run(const TnAddressIndex *self, guint64 address, guint *hint) {
  const Run *runs = (const Run *)self->runs->data;
  if (*hint < self->runs->len && runs[*hint].start <= address && address <= runs[*hint].last)
    return &runs[*hint];
  guint low = TN_BISECT(i, 0, self->runs->len, runs[i].start <= address);
  *hint = low - 1;
  return low > 0 ? &runs[low - 1] : NULL;
}

static inline guint32 find_in_run(const TnAddressIndex *self, const Run *run, guint64 address) {
  const guint32 *bucket =
      self->buckets + run->first_bucket + ((address - run->start) >> run->shift);
  guint32 low =
      TN_BISECT(i, bucket[0], bucket[1], self->lows[object_at(self, i)] <= (guint32)address);
  return object_at(self, low - 1);
}

guint32 tn_address_index_find(const TnAddressIndex *self, guint64 address, guint *hint) {
  const Run *run = find_run(self, address, hint);
  if (run == NULL || address > run->last)
    return TN_NO_NODE;
  guint32 object = find_in_run(self, run, address);
  return self->lows[object] == (guint32)address ? object : TN_NO_NODE;
}

guint32 tn_address_index_find_below(const TnAddressIndex *self, guint64 address) {
  guint hint = 0;
  const Run *run = find_run(self, address, &hint);
  return run != NULL ? find_in_run(self, run, MIN(address, run->last)) : TN_NO_NODE;
}
