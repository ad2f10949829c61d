/* GLib locks and waits with futexes, which ThreadSanitizer cannot see. These stand-ins tell it of
 * the order that each call guarantees. check-races.sh links them in. */
#include <gio/gio.h>

#include "target.h"

void __tsan_acquire(void *address);
void __tsan_release(void *address);

#define ACQUIRES(name, type)                                                                       \
  FUZZ_WRAP(void, name, type object) {                                                             \
    __real_##name(object);                                                                         \
    __tsan_acquire(object);                                                                        \
  }
#define RELEASES(name, type)                                                                       \
  FUZZ_WRAP(void, name, type object) {                                                             \
    __tsan_release(object);                                                                        \
    __real_##name(object);                                                                         \
  }
#define RECEIVES(name)                                                                             \
  FUZZ_WRAP(gpointer, name, GAsyncQueue *queue) {                                                  \
    gpointer item = __real_##name(queue);                                                          \
    __tsan_acquire(item);                                                                          \
    return item;                                                                                   \
  }

ACQUIRES(g_mutex_lock, GMutex *)
RELEASES(g_mutex_unlock, GMutex *)
ACQUIRES(g_rec_mutex_lock, GRecMutex *)
RELEASES(g_rec_mutex_unlock, GRecMutex *)
RECEIVES(g_async_queue_pop)
RECEIVES(g_async_queue_try_pop)

FUZZ_WRAP(void, g_async_queue_push, GAsyncQueue *queue, gpointer item) {
  __tsan_release(item);
  __real_g_async_queue_push(queue, item);
}

FUZZ_WRAP(gboolean, g_cond_wait_until, GCond *condition, GMutex *lock, gint64 end_us) {
  __tsan_release(lock);
  gboolean woken = __real_g_cond_wait_until(condition, lock, end_us);
  __tsan_acquire(lock);
  return woken;
}

FUZZ_WRAP(void, g_cond_wait, GCond *condition, GMutex *lock) {
  __wrap_g_cond_wait_until(condition, lock, G_MAXINT64);
}

FUZZ_WRAP(gboolean, g_once_init_enter, volatile void *location) {
  gboolean is_first = __real_g_once_init_enter(location);
  __tsan_acquire((void *)location);
  return is_first;
}

FUZZ_WRAP(void, g_once_init_leave, volatile void *location, gsize result) {
  __tsan_release((void *)location);
  __real_g_once_init_leave(location, result);
}

FUZZ_WRAP(gboolean, g_atomic_ref_count_dec, gatomicrefcount *count) {
  __tsan_release(count);
  gboolean is_last = __real_g_atomic_ref_count_dec(count);
  if (is_last)
    __tsan_acquire(count);
  return is_last;
}

static _Thread_local GDestroyNotify box_clearer;

static void clear_box(gpointer box) {
  __tsan_acquire(box);
  if (box_clearer != NULL)
    box_clearer(box);
}

FUZZ_WRAP(void, g_atomic_rc_box_release_full, gpointer box, GDestroyNotify clear) {
  __tsan_release(box);
  box_clearer = clear;
  __real_g_atomic_rc_box_release_full(box, clear_box);
}

/* A function of ours that GLib calls on another thread. It is never freed. */
typedef struct {
  GCallback function;
  gpointer data;
} Call;

static Call *new_call(GCallback function, gpointer data) {
  Call *call = g_memdup2(&(Call){function, data}, sizeof *call);
  __tsan_release(call);
  return call;
}

static void work_in_pool(gpointer item, gpointer data) {
  Call *call = data;
  __tsan_acquire(item);
  ((GFunc)call->function)(item, call->data);
  __tsan_release(call);
}

FUZZ_WRAP(GThreadPool *, g_thread_pool_new, GFunc work, gpointer data, int max_threads,
          gboolean exclusive, GError **error) {
  return __real_g_thread_pool_new(work_in_pool, new_call(G_CALLBACK(work), data), max_threads,
                                  exclusive, error);
}

FUZZ_WRAP(gboolean, g_thread_pool_push, GThreadPool *pool, gpointer item, GError **error) {
  __tsan_release(item);
  return __real_g_thread_pool_push(pool, item, error);
}

FUZZ_WRAP(void, g_thread_pool_free, GThreadPool *pool, gboolean at_once, gboolean waits) {
  Call *call = pool->user_data;
  __real_g_thread_pool_free(pool, at_once, waits);
  __tsan_acquire(call);
}

static void finish_task(GObject *source, GAsyncResult *task, gpointer data) {
  Call *call = data;
  __tsan_acquire(task);
  ((GAsyncReadyCallback)call->function)(source, task, call->data);
}

FUZZ_WRAP(GTask *, g_task_new, gpointer source, GCancellable *cancellable,
          GAsyncReadyCallback finish, gpointer data) {
  return __real_g_task_new(source, cancellable, finish_task, new_call(G_CALLBACK(finish), data));
}

static void work_on_task(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  __tsan_acquire(task);
  ((GTaskThreadFunc)g_object_get_data(G_OBJECT(task), "work"))(task, source, data, cancellable);
}

FUZZ_WRAP(void, g_task_run_in_thread, GTask *task, GTaskThreadFunc work) {
  g_object_set_data(G_OBJECT(task), "work", (gpointer)work);
  __tsan_release(task);
  __real_g_task_run_in_thread(task, work_on_task);
}

FUZZ_WRAP(void, g_task_return_boolean, GTask *task, gboolean result) {
  __tsan_release(task);
  __real_g_task_return_boolean(task, result);
}
