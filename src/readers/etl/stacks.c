#include "readers/etl/stacks.h"

#include "readers/clr-events/event-ids.h"
#include "readers/etl/kernel.h"

/* The runtime writes a stack straight after its event, if at all. */
#define MAX_WALK_NS 50000000
#define RECENT_THREADS 1024

typedef enum { PART_USER, PART_KERNEL, PART_RUNTIME } Part;

typedef struct {
  gint64 time_ns;
  union {
    TnRawStack *stack;
    guint64 key;
  };
  guint32 thread;
  guint8 part, is_key;
} Link;

/* It holds for the uses of its key up to its time. */
typedef struct {
  guint64 key;
  gint64 time_ns;
  TnRawStack *stack;
} Definition;

struct TnEtlStacks {
  GHashTable *distinct;
  GArray *links, *definitions;
  guint cursor;
  Link last_events[RECENT_THREADS]; /* each thread's last event of the runtime */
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
  self->links = g_array_new(FALSE, FALSE, sizeof(Link));
  self->definitions = g_array_new(FALSE, FALSE, sizeof(Definition));
  return self;
}

void tn_etl_stacks_free(TnEtlStacks *self) {
  g_hash_table_unref(self->distinct);
  g_array_unref(self->links);
  g_array_unref(self->definitions);
  g_free(self);
}

static TnRawStack *intern(TnEtlStacks *self, TnPayload addresses, guint8 pointer_size) {
  TnRawStack wanted = {addresses.next, tn_payload_left(&addresses) / pointer_size, pointer_size};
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

gboolean tn_etl_is_stack(const TnEtlRecord *record, TnProvider provider) {
  if (record->style == TN_ETL_KERNEL)
    return record->id >= TN_KERNEL_STACK && record->id <= TN_KERNEL_STACK_USER_KEY;
  return provider == TN_PROVIDER_RUNTIME && record->id == TN_CLR_STACK_WALK;
}

static Part get_part(const TnRawStack *stack) {
  const guint8 *outermost_end = stack->addresses + get_size(stack);
  return outermost_end[-1] & 0x80 ? PART_KERNEL : PART_USER;
}

static void skim_kernel(TnEtlStacks *self, const TnEtlRecord *record, const TnClock *clock) {
  TnPayload payload = record->payload;
  if (record->id == TN_KERNEL_STACK_KEY_DELETED || record->id == TN_KERNEL_STACK_KEY_RUNDOWN) {
    Definition definition = {tn_payload_uint(&payload, record->pointer_size),
                             tn_clock_to_ns(clock, record->ticks)};
    definition.stack = intern(self, payload, record->pointer_size);
    g_array_append_val(self->definitions, definition);
    return;
  }
  Link link = {tn_clock_to_ns(clock, tn_payload_u64(&payload))};
  tn_payload_skip(&payload, 4);
  link.thread = tn_payload_u32(&payload);
  link.is_key = record->id >= TN_KERNEL_STACK_KERNEL_KEY;
  if (link.is_key) {
    link.key = tn_payload_uint(&payload, record->pointer_size);
    link.part = record->id == TN_KERNEL_STACK_KERNEL_KEY ? PART_KERNEL : PART_USER;
  } else if (record->id == TN_KERNEL_STACK &&
             (link.stack = intern(self, payload, record->pointer_size)) != NULL) {
    link.part = get_part(link.stack);
  } else {
    return;
  }
  g_array_append_val(self->links, link);
}

static void skim_runtime(TnEtlStacks *self, const TnEtlRecord *record, gint64 time_ns) {
  Link *last = &self->last_events[record->thread / 4 % RECENT_THREADS];
  if (record->id != TN_CLR_STACK_WALK) {
    *last = (Link){time_ns, .thread = record->thread, .part = PART_RUNTIME};
    return;
  }
  TnPayload payload = record->payload;
  tn_payload_skip(&payload, 8);
  if (last->thread == record->thread && last->stack == NULL &&
      (guint64)(time_ns - last->time_ns) < MAX_WALK_NS) {
    last->stack = intern(self, payload, record->pointer_size);
    g_array_append_val(self->links, *last);
  }
}

void tn_etl_stacks_skim(TnEtlStacks *self, const TnEtlRecord *record, TnProvider provider,
                        const TnClock *clock) {
  if (record->style == TN_ETL_KERNEL && tn_etl_is_stack(record, provider))
    skim_kernel(self, record, clock);
  if (provider == TN_PROVIDER_RUNTIME)
    skim_runtime(self, record, tn_clock_to_ns(clock, record->ticks));
  TnRawStack *own = record->stack_pointer_size != 0
                        ? intern(self, record->stack, record->stack_pointer_size)
                        : NULL;
  if (own != NULL)
    g_array_append_val(
        self->links,
        ((Link){tn_clock_to_ns(clock, record->ticks), {own}, record->thread, get_part(own)}));
}

static int compare_links(gconstpointer a, gconstpointer b) {
  const Link *first = a, *second = b;
  if (first->time_ns != second->time_ns)
    return first->time_ns < second->time_ns ? -1 : 1;
  return (first->thread > second->thread) - (first->thread < second->thread);
}

static int compare_definitions(gconstpointer a, gconstpointer b) {
  const Definition *first = a, *second = b;
  if (first->key != second->key)
    return first->key < second->key ? -1 : 1;
  return (first->time_ns > second->time_ns) - (first->time_ns < second->time_ns);
}

/* The index of the first element from `low` on that is not less than `wanted`. */
static guint find_first(GArray *array, guint low, gconstpointer wanted, GCompareFunc compare) {
  gsize size = g_array_get_element_size(array);
  guint step = 1;
  while (step <= array->len - low && compare(array->data + (low + step - 1) * size, wanted) < 0) {
    low += step;
    step *= 2;
  }
  for (guint high = low + MIN(step, array->len - low); low < high;) {
    guint middle = low + (high - low) / 2;
    if (compare(array->data + middle * size, wanted) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

void tn_etl_stacks_end_skimming(TnEtlStacks *self) {
  g_array_sort(self->links, compare_links);
  g_array_sort(self->definitions, compare_definitions);
}

static TnRawStack *get_stack(TnEtlStacks *self, const Link *link) {
  if (!link->is_key)
    return link->stack;
  guint index = find_first(self->definitions, 0, &(Definition){link->key, link->time_ns},
                           compare_definitions);
  const Definition *found =
      index < self->definitions->len ? &g_array_index(self->definitions, Definition, index) : NULL;
  return found != NULL && found->key == link->key ? found->stack : NULL;
}

const TnRawStack *tn_etl_stacks_attach(TnEtlStacks *self, TnTraceEvent *event) {
  TnRawStack *parts[PART_RUNTIME + 1] = {NULL};
  Link wanted = {event->time_ns};
  self->cursor = find_first(self->links, self->cursor, &wanted, compare_links);
  wanted.thread = (guint32)event->thread;
  guint first = find_first(self->links, self->cursor, &wanted, compare_links);
  for (guint i = first; i < self->links->len && i - first < 2 * G_N_ELEMENTS(parts); i++) {
    const Link *link = &g_array_index(self->links, Link, i);
    if (compare_links(link, &wanted) != 0)
      break;
    parts[link->part] = get_stack(self, link);
  }
  /* The runtime's own walk gets through compiled code where that of older kernels stops. */
  gboolean has_own = event->kind->provider == TN_PROVIDER_RUNTIME && parts[PART_RUNTIME] != NULL;
  event->stack = parts[has_own ? PART_RUNTIME : PART_USER];
  return has_own ? NULL : parts[PART_KERNEL];
}
