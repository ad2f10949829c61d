/* The pieces from which arrays with an entry for every object or reference are made. */
#pragma once

#include "base/order.h"
#include "util/error.h"

#define TN_NO_NODE G_MAXUINT32

/* Zeroed; free it with g_free. Fails with TN_ERROR_LIMIT if there is not that much memory, and at
 * once if `error` is already set, so that several can be asked for in a row. */
gpointer tn_flat_array_new(gsize length, gsize item_size, GError **error);

static inline gboolean tn_bits_get(const guint64 *bits, gsize index) {
  return (bits[index / 64] >> (index % 64)) & 1;
}

static inline void tn_bits_set(guint64 *bits, gsize index) {
  bits[index / 64] |= (guint64)1 << (index % 64);
}

static inline void tn_bits_unset(guint64 *bits, gsize index) {
  bits[index / 64] &= ~((guint64)1 << (index % 64));
}

static inline guint64 *tn_bits_new(gsize length) {
  return g_new0(guint64, length / 64 + 1);
}

/* For long loops: looks only once in a while. */
static inline gboolean tn_poll_cancelled(gsize step, GCancellable *cancellable, GError **error) {
  return G_UNLIKELY(step % (1 << 18) == 0) &&
         g_cancellable_set_error_if_cancelled(cancellable, error);
}

/* The high halves of an array's values, which seldom change from one index to the next, so that
 * only the low halves take room. Starts zeroed, with the value 0 everywhere. */
typedef struct {
  struct TnStep {
    guint32 index, value;
  } * items;
  gsize length, capacity;
  guint32 last_value;
} TnSteps;

void tn_steps_clear(TnSteps *self);
void tn_steps_add(TnSteps *self, guint32 index, guint32 value);

/* Indexes must ascend. */
static inline void tn_steps_set(TnSteps *self, guint32 index, guint32 value) {
  if (G_UNLIKELY(value != self->last_value))
    tn_steps_add(self, index, value);
}

static inline guint32 tn_steps_get(const TnSteps *self, guint32 index) {
  gsize after = TN_BISECT(i, 0, self->length, self->items[i].index <= index);
  return after > 0 ? self->items[after - 1].value : 0;
}
