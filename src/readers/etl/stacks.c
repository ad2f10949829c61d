#include "readers/etl/stacks.h"

#include "base/order.h"
#include "readers/clr-events/event-ids.h"
#include "readers/etl/kernel.h"
#include "util/interner.h"

/* The runtime writes a stack straight after its event, if at all. */
#define MAX_WALK_NS 50000000
#define RECENT_THREADS 1024

typedef enum { PART_USER, PART_KERNEL, PART_RUNTIME, N_PARTS } Part;

typedef struct {
  gint64 time_ns; /* of its event */
  union {
    TnRawStack *stack;
    guint64 key;
  };
  guint32 thread;
  guint8 part, is_key;
} Link;

/* It holds for the uses of its key up to its time. */
typedef struct {
  gint64 time_ns;
  TnRawStack *stack;
  guint32 key; /* its number in `keys` */
} Definition;

typedef struct {
  gint64 time_ns;
  guint64 buffer;
  guint32 thread;
  gboolean lacks_stack;
} RuntimeEvent;

typedef struct {
  gint64 time_ns;
  TnRawStack *parts[N_PARTS];
} Expected;

struct TnEtlStacks {
  GHashTable *distinct;
  TnInterner keys;
  GArray *definitions;
  guint *key_starts; /* in `definitions`; NULL while skimming */
  GArray *late_links;
  guint n_late_taken;

  const TnClock *clock;
  guint64 buffer;
  gint64 buffer_ns; /* of its first record */
  GArray *buffer_links;
  RuntimeEvent last_events[RECENT_THREADS];

  TnInterner threads;
  GArray *expected; /* by number in `threads` */
  gint64 last_expected_ns;
};

static gsize get_size(const TnRawStack *stack) {
  return (gsize)stack->n_addresses * stack->pointer_size;
}

static guint hash_stack(gconstpointer key) {
  const TnRawStack *stack = key;
  guint64 hash = 0;
  for (gsize at = 0; at + 8 <= get_size(stack); at += 8)
    hash = (hash + tn_load_uint(stack->addresses + at, 8)) * 0x9e3779b97f4a7c15 + (hash >> 32);
  return (guint)(hash >> 32) + (guint)tn_load_uint(stack->addresses, 4);
}

static gboolean equal_stacks(gconstpointer a, gconstpointer b) {
  const TnRawStack *first = a, *second = b;
  return first->n_addresses == second->n_addresses && first->pointer_size == second->pointer_size &&
         memcmp(first->addresses, second->addresses, get_size(first)) == 0;
}

TnEtlStacks *tn_etl_stacks_new(void) {
  TnEtlStacks *self = g_new0(TnEtlStacks, 1);
  self->distinct = g_hash_table_new_full(hash_stack, equal_stacks, g_free, NULL);
  self->definitions = g_array_new(FALSE, FALSE, sizeof(Definition));
  self->late_links = g_array_new(FALSE, FALSE, sizeof(Link));
  self->buffer_links = g_array_new(FALSE, FALSE, sizeof(Link));
  self->expected = g_array_new(FALSE, TRUE, sizeof(Expected));
  return self;
}

void tn_etl_stacks_free(TnEtlStacks *self) {
  g_hash_table_unref(self->distinct);
  tn_interner_clear(&self->keys);
  tn_interner_clear(&self->threads);
  g_free(self->key_starts);
  g_array_unref(self->definitions);
  g_array_unref(self->late_links);
  g_array_unref(self->buffer_links);
  g_array_unref(self->expected);
  g_free(self);
}

static TnRawStack *intern(TnEtlStacks *self, TnPayload addresses, guint8 pointer_size) {
  TnRawStack wanted = {addresses.next, tn_payload_left(&addresses) / (pointer_size == 8 ? 8 : 4),
                       pointer_size};
  if (wanted.n_addresses == 0)
    return NULL;
  TnRawStack *stack = g_hash_table_lookup(self->distinct, &wanted);
  if (stack == NULL) {
    stack = g_malloc(sizeof *stack + get_size(&wanted));
    *stack = wanted;
    stack->addresses = memcpy(stack + 1, wanted.addresses, get_size(&wanted));
    g_hash_table_add(self->distinct, stack);
  }
  return stack;
}

static gboolean is_skimming(const TnEtlStacks *self) {
  return self->key_starts == NULL;
}

static void add_link(TnEtlStacks *self, Link link) {
  g_array_append_val(is_skimming(self) ? self->late_links : self->buffer_links, link);
}

static void add_part(TnEtlStacks *self, gint64 time_ns, guint32 thread, TnRawStack *stack) {
  if (stack == NULL)
    return;
  const guint8 *outermost_end = stack->addresses + get_size(stack);
  add_link(self,
           (Link){time_ns, {stack}, thread, outermost_end[-1] & 0x80 ? PART_KERNEL : PART_USER});
}

static void define_key(TnEtlStacks *self, const TnEtlRecord *record, gint64 time_ns) {
  TnPayload payload = record->payload;
  guint64 key = tn_payload_uint(&payload, record->pointer_size);
  Definition definition = {time_ns, intern(self, payload, record->pointer_size),
                           tn_interner_add(&self->keys, &key, sizeof key)};
  g_array_append_val(self->definitions, definition);
}

static void take_kernel_stack(TnEtlStacks *self, const TnEtlRecord *record) {
  TnPayload payload = record->payload;
  Link link = {tn_clock_to_ns(self->clock, tn_payload_u64(&payload)), .is_key = TRUE};
  if ((link.time_ns < self->buffer_ns) != is_skimming(self))
    return;
  tn_payload_skip(&payload, 4);
  link.thread = tn_payload_u32(&payload);
  if (record->id == TN_KERNEL_STACK) {
    add_part(self, link.time_ns, link.thread, intern(self, payload, record->pointer_size));
  } else if (record->id >= TN_KERNEL_STACK_KERNEL_KEY) {
    link.key = tn_payload_uint(&payload, record->pointer_size);
    link.part = record->id == TN_KERNEL_STACK_KERNEL_KEY ? PART_KERNEL : PART_USER;
    add_link(self, link);
  }
}

static void take_runtime_event(TnEtlStacks *self, const TnEtlRecord *record, gint64 time_ns) {
  RuntimeEvent *last = &self->last_events[record->thread / 4 % RECENT_THREADS];
  if (record->id != TN_CLR_STACK_WALK) {
    *last = (RuntimeEvent){time_ns, self->buffer, record->thread, TRUE};
    return;
  }
  TnPayload payload = record->payload;
  tn_payload_skip(&payload, 8);
  if (last->thread != record->thread || !last->lacks_stack ||
      (guint64)(time_ns - last->time_ns) >= MAX_WALK_NS ||
      tn_payload_left(&payload) < record->pointer_size)
    return;
  last->lacks_stack = FALSE;
  if ((last->buffer != self->buffer) == is_skimming(self))
    add_link(self, (Link){last->time_ns,
                          {intern(self, payload, record->pointer_size)},
                          record->thread,
                          PART_RUNTIME});
}

void tn_etl_stacks_begin_buffer(TnEtlStacks *self, const TnClock *clock) {
  self->clock = clock;
  self->buffer++;
  self->buffer_ns = TN_UNKNOWN;
}

gboolean tn_etl_stacks_take(TnEtlStacks *self, const TnEtlRecord *record, TnProvider provider,
                            gint64 time_ns) {
  if (self->buffer_ns == TN_UNKNOWN)
    self->buffer_ns = time_ns;
  if (record->style == TN_ETL_KERNEL) {
    if (record->id < TN_KERNEL_STACK || record->id > TN_KERNEL_STACK_USER_KEY)
      return FALSE;
    if (record->id != TN_KERNEL_STACK_KEY_DELETED && record->id != TN_KERNEL_STACK_KEY_RUNDOWN)
      take_kernel_stack(self, record);
    else if (is_skimming(self))
      define_key(self, record, time_ns);
    return TRUE;
  }
  if (provider == TN_PROVIDER_RUNTIME)
    take_runtime_event(self, record, time_ns);
  if (record->stack_pointer_size != 0 && !is_skimming(self))
    add_part(self, time_ns, record->thread,
             intern(self, record->stack, record->stack_pointer_size));
  return provider == TN_PROVIDER_RUNTIME && record->id == TN_CLR_STACK_WALK;
}

static int compare_links(gconstpointer a, gconstpointer b) {
  const Link *first = a, *second = b;
  return TN_COMPARE(first->time_ns, second->time_ns);
}

static int compare_definitions(gconstpointer a, gconstpointer b) {
  const Definition *first = a, *second = b;
  if (first->key != second->key)
    return TN_COMPARE(first->key, second->key);
  return TN_COMPARE(first->time_ns, second->time_ns);
}

void tn_etl_stacks_end_skimming(TnEtlStacks *self) {
  g_array_sort(self->late_links, compare_links);
  g_array_sort(self->definitions, compare_definitions);
  self->key_starts = g_new0(guint, self->keys.n_keys + 1);
  for (guint i = 0; i < self->definitions->len; i++)
    self->key_starts[g_array_index(self->definitions, Definition, i).key + 1] = i + 1;
}

static TnRawStack *get_stack(const TnEtlStacks *self, const Link *link) {
  if (!link->is_key)
    return link->stack;
  guint32 key = tn_interner_find(&self->keys, &link->key, sizeof link->key);
  if (key == TN_INTERNER_ABSENT)
    return NULL;
  const Definition *first = &g_array_index(self->definitions, Definition, self->key_starts[key]);
  guint n_left = self->key_starts[key + 1] - self->key_starts[key];
  for (; n_left > 1; n_left -= n_left / 2)
    first += first[n_left / 2 - 1].time_ns < link->time_ns ? n_left / 2 : 0;
  return first->time_ns >= link->time_ns ? first->stack : NULL;
}

static TnTraceEvent to_event(const TnEtlStacks *self, const Link *link) {
  return (TnTraceEvent){link->time_ns - 1, .stack = get_stack(self, link), .thread = link->thread,
                        .size = link->part};
}

void tn_etl_stacks_end_buffer(TnEtlStacks *self, TnSorter *sorter) {
  for (guint i = 0; i < self->buffer_links->len; i++) {
    TnTraceEvent event = to_event(self, &g_array_index(self->buffer_links, Link, i));
    tn_sorter_add(sorter, &event);
  }
  g_array_set_size(self->buffer_links, 0);
}

void tn_etl_stacks_expect(TnEtlStacks *self, const TnTraceEvent *link) {
  guint32 thread = tn_interner_add(&self->threads, &link->thread, sizeof link->thread);
  if (thread == self->expected->len)
    g_array_set_size(self->expected, thread + 1);
  Expected *expected = &g_array_index(self->expected, Expected, thread);
  if (expected->time_ns != link->time_ns + 1)
    *expected = (Expected){link->time_ns + 1};
  expected->parts[link->size] = link->stack;
  self->last_expected_ns = MAX(self->last_expected_ns, expected->time_ns);
}

static void expect_late_links(TnEtlStacks *self, gint64 time_ns) {
  for (; self->n_late_taken < self->late_links->len; self->n_late_taken++) {
    const Link *link = &g_array_index(self->late_links, Link, self->n_late_taken);
    if (link->time_ns > time_ns)
      return;
    TnTraceEvent event = to_event(self, link);
    if (link->time_ns == time_ns)
      tn_etl_stacks_expect(self, &event);
  }
}

const TnRawStack *tn_etl_stacks_attach(TnEtlStacks *self, TnTraceEvent *event) {
  expect_late_links(self, event->time_ns);
  guint32 thread = event->time_ns <= self->last_expected_ns
                       ? tn_interner_find(&self->threads, &event->thread, sizeof event->thread)
                       : TN_INTERNER_ABSENT;
  const Expected *expected =
      thread != TN_INTERNER_ABSENT ? &g_array_index(self->expected, Expected, thread) : NULL;
  if (expected == NULL || expected->time_ns != event->time_ns)
    return NULL;
  /* The runtime's own walk gets through compiled code where that of older kernels stops. */
  TnRawStack *const *parts = expected->parts;
  gboolean has_own = event->kind->provider == TN_PROVIDER_RUNTIME && parts[PART_RUNTIME] != NULL;
  event->stack = parts[has_own ? PART_RUNTIME : PART_USER];
  return has_own ? NULL : parts[PART_KERNEL];
}
