/* Everything that the profiler library needs from the operating system. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
#define TN_EXPORT __attribute__((dllexport))
#else
#define TN_EXPORT __attribute__((visibility("default")))
#endif

/* A file or a connection. */
typedef intptr_t TnOsStream;
enum { TN_OS_NO_STREAM = -1 };

/* All zeros is an unlocked lock. */
typedef struct {
  uint64_t opaque[8];
} TnLock;

typedef struct {
  uint64_t opaque[8];
} TnCondition;

void tn_lock(TnLock *lock);
void tn_unlock(TnLock *lock);
void tn_condition_init(TnCondition *condition);
/* May return early. */
void tn_condition_wait(TnCondition *condition, TnLock *lock, unsigned timeout_ms);
void tn_condition_wake_all(TnCondition *condition);

/* Threads. Ours are detached and take none of the program's signals. */
bool tn_os_start_thread(const char *name, void *(*run)(void *));
/* Returns once `run` has. */
bool tn_os_run_on_new_thread(void *(*run)(void *), void *data);
uint64_t tn_os_get_thread_id(void);
void tn_os_sleep(unsigned duration_ms);
bool tn_os_get_stack_bounds(uintptr_t *low, uintptr_t *high);
/* Has `release(data)` called as this thread ends. There is one such function for all threads. */
void tn_os_call_at_thread_end(void (*release)(void *), void *data);

/* The processor time of the thread that opens it, which any thread may read. 0 if unknown. */
typedef intptr_t TnOsThreadClock;
TnOsThreadClock tn_os_open_thread_clock(void);
uint64_t tn_os_read_thread_clock_ns(TnOsThreadClock clock);
void tn_os_close_thread_clock(TnOsThreadClock clock);

/* The process. */
uint64_t tn_os_get_pid(void);
uint64_t tn_os_get_monotonic_ns(void);
uint64_t tn_os_get_wall_clock_us(void);
/* 0 if unknown. */
uint64_t tn_os_get_resident_bytes(void);
/* The same for the mappings that overlap [low, high). */
uint64_t tn_os_get_resident_bytes_in(uintptr_t low, uintptr_t high);
/* The arguments, each ended by a zero byte. Returns the length. */
size_t tn_os_get_command_line(char *out, size_t size);
char **tn_os_get_environment(void);
/* What the library that holds `address` exports under `name`, or NULL. */
void *tn_os_find_function(const void *address, const char *name);
/* Has `forget` called in a child that is forked and does not go on to another program. */
void tn_os_call_after_fork(void (*forget)(void));

/* From now on, a SIGINT that is about to end the process is held instead, and wakes the control
 * thread; and so is a SIGTERM if asked. The hold ends by itself after a minute, or at another
 * signal that comes more than a second later. Windows holds nothing. */
void tn_os_hold_endings(bool holds_termination);
bool tn_os_is_ending_held(void);
/* Lets a held signal take its course. */
void tn_os_release_ending(void);

/* Memory that reads as zeros and costs nothing until it is written. */
void *tn_os_reserve(size_t size);
/* Makes reserved memory as new. */
void tn_os_discard(void *memory, size_t size);
/* Copies from an address that may not be mapped. */
bool tn_os_try_read(uintptr_t address, void *out, size_t size);

/* Streams. None is inherited by child processes, and none raises a signal. */
TnOsStream tn_os_connect(const char *path);
/* Fails if the file exists, and then sets `exists`. Only the owner can read the file. */
TnOsStream tn_os_create_file(const char *path, bool *exists);
void tn_os_remove_file(const char *path);
/* Gives up if the other end takes nothing for TN_OS_WRITE_TIMEOUT_S, or is seen to be stopped. */
bool tn_os_write(TnOsStream stream, const void *data, size_t size);
enum { TN_OS_WRITE_TIMEOUT_S = 30 };
bool tn_os_is_hung_up(TnOsStream stream);
void tn_os_close(TnOsStream stream);

/* The control socket. Waiting and waking work even if it could not be opened. */
bool tn_os_control_open(void);
/* Returns a client, or TN_OS_NO_STREAM when woken or after the timeout (negative: none). */
TnOsStream tn_os_control_wait(int timeout_ms);
void tn_os_control_wake(void);
/* Reads one line without its end. Gives up on a client that stays silent. */
bool tn_os_control_read_line(TnOsStream client, char *out, size_t size);
/* Removes the socket's name, which is safe while the control thread waits. */
void tn_os_control_remove(void);
