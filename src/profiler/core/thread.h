/* What the library keeps for each thread of the program. */
#pragma once

#include "profiler/core/stack-walk.h"

#include <stdatomic.h>

enum { TN_THREAD_BUFFER_SIZE = 16 << 10, TN_MAX_NESTED_COMPILATIONS = 4 };

typedef struct {
  TnFunctionId function;
  uint64_t start_ns;
  bool inlines;
} TnCompilation;

typedef struct TnThread {
  uint32_t recording;
  uint64_t id;
  uintptr_t managed_id; /* 0 if the runtime had none for it when it was prepared */
  TnWalk walk;
  TnWalk handle_walk;   /* apart, because the runtime may make a handle during the other */
  void (*on_end)(void); /* if set, called on the thread as it ends */

  /* Each allocation is written as its difference from the one before. */
  uint32_t last_site;
  uintptr_t next_address;
  uint64_t last_time_us;

  /* Compiling a method can run a class constructor, which needs compiling too. */
  unsigned compilation_depth;
  TnCompilation compilations[TN_MAX_NESTED_COMPILATIONS];

  /* Guarded by the output's lock. */
  struct TnThread *previous, *next;
  size_t gathered;

  /* Only the thread itself adds entries, and any thread may copy those that are complete. */
  atomic_size_t length;
  uint8_t buffer[TN_THREAD_BUFFER_SIZE];
} TnThread;

extern _Thread_local TnThread *tn_current_thread;

TnThread *tn_thread_prepare(uint32_t recording);

/* NULL if there is no memory for it, or that recording is over. */
static inline TnThread *tn_thread_get(uint32_t recording) {
  TnThread *thread = tn_current_thread;
  return thread != NULL && thread->recording == recording ? thread : tn_thread_prepare(recording);
}

/* The main thread is first seen before the runtime gives its id. If that is the calling thread,
 * this tells the journal of it again. */
void tn_thread_learn_managed_id(uint32_t recording);

/* Empties the calling thread's buffer into the journal. */
void tn_thread_flush(TnThread *self);

/* From now on, the buffers of other recordings are dropped. */
void tn_threads_reset(uint32_t recording);
/* Copies what is new in every buffer into the journal, with the output locked. */
void tn_threads_gather(void);
