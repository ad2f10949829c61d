#include "analysis/heap/flat-array.h"

#include <glib/gi18n.h>
#include <sys/mman.h>

#include "util/input-limits.h"

#define HUGE_PAGE_BYTES ((guintptr)2 << 20)

/* Faulting in small pages would take longer than filling them. */
static void prefer_huge_pages(gpointer block, gsize size) {
#ifdef MADV_HUGEPAGE
  guintptr start = ((guintptr)block + HUGE_PAGE_BYTES - 1) & ~(HUGE_PAGE_BYTES - 1);
  guintptr end = ((guintptr)block + size) & ~(HUGE_PAGE_BYTES - 1);
  if (start < end)
    madvise((gpointer)start, end - start, MADV_HUGEPAGE);
#endif
}

gpointer tn_flat_array_new(gsize length, gsize item_size, GError **error) {
  if (*error != NULL || !tn_check_memory(length * item_size, error))
    return NULL;
  gpointer block = g_try_malloc0_n(MAX(length, 1), item_size);
  if (block == NULL)
    tn_fail(error, TN_ERROR_LIMIT, _("There is not enough memory to analyse this snapshot"));
  else
    prefer_huge_pages(block, length * item_size);
  return block;
}

void tn_steps_clear(TnSteps *self) {
  g_free(self->items);
  *self = (TnSteps){0};
}

void tn_steps_add(TnSteps *self, guint32 index, guint32 value) {
  if (self->length == self->capacity) {
    self->capacity = MAX(self->capacity * 2, 16);
    self->items = g_renew(struct TnStep, self->items, self->capacity);
  }
  self->items[self->length++] = (struct TnStep){index, value};
  self->last_value = value;
}
