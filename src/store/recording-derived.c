/* The cache behind tn_recording_derive. */
#include "store/recording-private.h"

#define MAX_KEPT 8
#define CANCEL_CHECK_US (20 * G_TIME_SPAN_MILLISECOND)

typedef struct {
  char *key;
  gpointer value; /* NULL while a thread builds it */
  GDestroyNotify clear;
} Derived;

static void free_derived(gpointer data) {
  Derived *derived = data;
  if (derived->value != NULL)
    g_atomic_rc_box_release_full(derived->value, derived->clear);
  g_free(derived->key);
  g_free(derived);
}

static int compare_key(gconstpointer derived, gconstpointer key) {
  return strcmp(((const Derived *)derived)->key, key);
}

static void forget_oldest(TnRecording *self) {
  if (self->derived.length > MAX_KEPT && ((Derived *)self->derived.tail->data)->value != NULL)
    free_derived(g_queue_pop_tail(&self->derived));
}

gpointer tn_recording_derive(TnRecording *self, const char *key, TnDerive build,
                             GDestroyNotify clear, gpointer data, GCancellable *cancellable,
                             GError **error) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->derived_lock);
  for (GList *link; (link = g_queue_find_custom(&self->derived, key, compare_key)) != NULL;) {
    Derived *found = link->data;
    if (found->value != NULL) {
      g_queue_unlink(&self->derived, link);
      g_queue_push_head_link(&self->derived, link);
      return g_atomic_rc_box_acquire(found->value);
    }
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return NULL;
    g_cond_wait_until(&self->derived_changed, &self->derived_lock,
                      g_get_monotonic_time() + CANCEL_CHECK_US);
  }

  Derived *derived = g_new(Derived, 1);
  *derived = (Derived){g_strdup(key), NULL, clear};
  g_queue_push_head(&self->derived, derived);
  forget_oldest(self);
  g_mutex_unlock(&self->derived_lock);
  gpointer value = build(self, data, cancellable, error);
  g_mutex_lock(&self->derived_lock);
  if (value != NULL) {
    derived->value = g_atomic_rc_box_acquire(value);
  } else {
    g_queue_remove(&self->derived, derived);
    free_derived(derived);
  }
  g_cond_broadcast(&self->derived_changed);
  return value;
}

void tn_recording_clear_derived(TnRecording *self) {
  g_queue_clear_full(&self->derived, free_derived);
}
