#include "profiler/core/thread.h"

#include "profiler/core/output.h"

#include <stdlib.h>

_Thread_local TnThread *tn_current_thread;

/* Guarded by the output's lock. */
static TnThread *first_thread;
static uint32_t current_recording;

static void gather(TnThread *thread) {
  size_t length = atomic_load_explicit(&thread->length, memory_order_acquire);
  if (length > thread->gathered && thread->recording == current_recording)
    tn_output_write_locked(TN_RECORD_ALLOCATIONS, TN_NUMBERS(thread->id),
                           thread->buffer + thread->gathered, length - thread->gathered);
  thread->gathered = length;
}

static void empty_buffer(TnThread *thread) {
  gather(thread);
  thread->gathered = 0;
  atomic_store_explicit(&thread->length, 0, memory_order_relaxed);
}

static void clear_walks(TnThread *thread) {
  tn_walk_clear(&thread->walk);
  tn_walk_clear(&thread->handle_walk);
}

static void release(void *data) {
  TnThread *thread = data;
  if (thread->on_end != NULL)
    thread->on_end();
  tn_output_lock();
  gather(thread);
  if (thread->recording == current_recording)
    tn_output_write_locked(TN_RECORD_THREAD_END, TN_NUMBERS(thread->id), NULL, 0);
  *(thread->previous != NULL ? &thread->previous->next : &first_thread) = thread->next;
  if (thread->next != NULL)
    thread->next->previous = thread->previous;
  tn_output_unlock();
  tn_current_thread = NULL;
  clear_walks(thread);
  free(thread);
}

static TnThread *create(void) {
  TnThread *thread = calloc(1, sizeof *thread);
  if (thread == NULL) {
    tn_output_abandon();
    return NULL;
  }
  thread->id = tn_os_get_thread_id();
  tn_os_get_stack_bounds(&thread->walk.stack_low, &thread->walk.stack_high);
  thread->handle_walk = thread->walk;
  tn_os_call_at_thread_end(release, thread);
  tn_output_lock();
  thread->next = first_thread;
  if (first_thread != NULL)
    first_thread->previous = thread;
  first_thread = thread;
  tn_output_unlock();
  return thread;
}

TnThread *tn_thread_prepare(uint32_t recording) {
  if (tn_current_thread == NULL)
    tn_current_thread = create();
  TnThread *thread = tn_current_thread;
  if (thread == NULL)
    return NULL;
  TN_CALL(tn_clr, get_current_thread, &thread->managed_id);
  clear_walks(thread);
  tn_output_lock();
  bool is_current = recording == current_recording;
  if (is_current) {
    empty_buffer(thread);
    thread->recording = recording;
    thread->last_site = thread->next_address = thread->last_time_us = 0;
    thread->compilation_depth = 0;
    tn_output_write_locked(TN_RECORD_THREAD, TN_NUMBERS(thread->id, thread->managed_id), NULL, 0);
  }
  tn_output_unlock();
  return is_current ? thread : NULL;
}

void tn_thread_learn_managed_id(uint32_t recording) {
  if (recording != 0 && tn_current_thread != NULL && tn_current_thread->managed_id == 0)
    tn_thread_prepare(recording);
}

void tn_thread_flush(TnThread *self) {
  tn_output_lock();
  empty_buffer(self);
  tn_output_unlock();
}

void tn_threads_reset(uint32_t recording) {
  tn_output_lock();
  current_recording = recording;
  tn_output_unlock();
}

void tn_threads_gather(void) {
  for (TnThread *thread = first_thread; thread != NULL; thread = thread->next)
    gather(thread);
}
