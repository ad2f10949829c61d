#include "profiler/core/os-linux.h"

#include "base/time-units.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

_Static_assert(sizeof(pthread_mutex_t) <= sizeof(TnLock), "TnLock is too small");
_Static_assert(sizeof(pthread_cond_t) <= sizeof(TnCondition), "TnCondition is too small");

void tn_lock(TnLock *lock) {
  pthread_mutex_lock((pthread_mutex_t *)lock);
}

void tn_unlock(TnLock *lock) {
  pthread_mutex_unlock((pthread_mutex_t *)lock);
}

void tn_condition_init(TnCondition *condition) {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_init((pthread_cond_t *)condition, &attributes);
  pthread_condattr_destroy(&attributes);
}

void tn_condition_wait(TnCondition *condition, TnLock *lock, unsigned timeout_ms) {
  uint64_t end_ns = tn_os_get_monotonic_ns() + (uint64_t)timeout_ms * TN_NS_PER_MS;
  struct timespec end = {(time_t)(end_ns / TN_NS_PER_S), (long)(end_ns % TN_NS_PER_S)};
  pthread_cond_timedwait((pthread_cond_t *)condition, (pthread_mutex_t *)lock, &end);
}

void tn_condition_wake_all(TnCondition *condition) {
  pthread_cond_broadcast((pthread_cond_t *)condition);
}

static bool create_thread(pthread_t *thread, void *(*run)(void *), void *data) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  /* Starting an event session can run managed code, for which the runtime needs these. */
  const int needed[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGRTMIN};
  for (size_t i = 0; i < sizeof needed / sizeof needed[0]; i++)
    sigdelset(&all, needed[i]);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  /* Collections run on the control thread, and musl's default stack is too small for them. */
  pthread_attr_setstacksize(&attributes, 2 << 20);
  bool started = pthread_create(thread, &attributes, run, data) == 0;
  pthread_attr_destroy(&attributes);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return started;
}

bool tn_os_start_thread(const char *name, void *(*run)(void *)) {
  pthread_t thread;
  if (!create_thread(&thread, run, NULL))
    return false;
  pthread_setname_np(thread, name);
  pthread_detach(thread);
  return true;
}

bool tn_os_run_on_new_thread(void *(*run)(void *), void *data) {
  pthread_t thread;
  return create_thread(&thread, run, data) && pthread_join(thread, NULL) == 0;
}

uint64_t tn_os_get_thread_id(void) {
  static _Thread_local uint64_t id;
  if (id == 0)
    id = (uint64_t)syscall(SYS_gettid);
  return id;
}

void tn_os_sleep(unsigned duration_ms) {
  poll(NULL, 0, (int)duration_ms);
}

bool tn_os_get_stack_bounds(uintptr_t *low, uintptr_t *high) {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0)
    return false;
  void *start = NULL;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &start, &size);
  pthread_attr_destroy(&attributes);
  *low = (uintptr_t)start;
  *high = *low + size;
  return true;
}

void tn_os_call_at_thread_end(void (*release)(void *), void *data) {
  static TnLock lock;
  static pthread_key_t key;
  static bool has_key;
  tn_lock(&lock);
  has_key = has_key || pthread_key_create(&key, release) == 0;
  if (has_key)
    pthread_setspecific(key, data);
  tn_unlock(&lock);
}

uint64_t tn_os_get_pid(void) {
  return (uint64_t)getpid();
}

static uint64_t read_clock_ns(clockid_t clock) {
  struct timespec now = {0};
  clock_gettime(clock, &now);
  return (uint64_t)now.tv_sec * TN_NS_PER_S + (uint64_t)now.tv_nsec;
}

uint64_t tn_os_get_monotonic_ns(void) {
  return read_clock_ns(CLOCK_MONOTONIC);
}

TnOsThreadClock tn_os_open_thread_clock(void) {
  clockid_t clock = 0;
  pthread_getcpuclockid(pthread_self(), &clock);
  return clock;
}

uint64_t tn_os_read_thread_clock_ns(TnOsThreadClock clock) {
  return read_clock_ns((clockid_t)clock);
}

void tn_os_close_thread_clock(TnOsThreadClock clock) {}

uint64_t tn_os_get_wall_clock_us(void) {
  return read_clock_ns(CLOCK_REALTIME) / 1000;
}

static size_t read_small_file(const char *path, char *out, size_t size) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  ssize_t length = file < 0 ? 0 : read(file, out, size - 1);
  tn_os_close(file);
  length = length < 0 ? 0 : length;
  out[length] = '\0';
  return (size_t)length;
}

const char *tn_os_find_stat_field(const char *path, int number, char text[TN_OS_STAT_SIZE]) {
  read_small_file(path, text, TN_OS_STAT_SIZE);
  const char *field = strrchr(text, ')');
  for (int i = 2; field != NULL && i < number; i++)
    field = strchr(field + 1, ' ');
  return field;
}

uint64_t tn_os_read_stat_field(int number) {
  char text[TN_OS_STAT_SIZE];
  const char *field = tn_os_find_stat_field("/proc/self/stat", number, text);
  return field != NULL ? strtoull(field, NULL, 10) : 0;
}

uint64_t tn_os_get_resident_bytes(void) {
  return tn_os_read_stat_field(24) * (uint64_t)sysconf(_SC_PAGESIZE);
}

uint64_t tn_os_get_resident_bytes_in(uintptr_t low, uintptr_t high) {
  FILE *maps = fopen("/proc/self/smaps", "re");
  if (maps == NULL)
    return 0;
  uint64_t kilobytes = 0;
  char *line = NULL;
  size_t capacity = 0;
  for (bool overlaps = false; getline(&line, &capacity, maps) > 0;) {
    char *rest = NULL;
    uintptr_t start = strtoull(line, &rest, 16);
    if (*rest == '-' && start >= high)
      break;
    if (*rest == '-')
      overlaps = strtoull(rest + 1, NULL, 16) > low;
    else if (overlaps && strncmp(line, "Rss:", 4) == 0)
      kilobytes += strtoull(line + 4, NULL, 10);
  }
  free(line);
  (void)fclose(maps);
  return kilobytes * 1024;
}

size_t tn_os_get_command_line(char *out, size_t size) {
  return read_small_file("/proc/self/cmdline", out, size);
}

char **tn_os_get_environment(void) {
  return environ;
}

/* A single-file program holds the runtime itself, and is no library to open. */
void *tn_os_find_function(const void *address, const char *name) {
  Dl_info info;
  void *library = dladdr(address, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  return dlsym(library != NULL ? library : RTLD_DEFAULT, name);
}

void *tn_os_reserve(size_t size) {
  enum { SMALL_PAGES_SIZE = 1 << 20 };
  void *memory =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    return NULL;
  /* Look-ups far apart miss the TLB less in huge pages. A small user never reaches them. */
  if (size > SMALL_PAGES_SIZE)
    madvise((uint8_t *)memory + SMALL_PAGES_SIZE, size - SMALL_PAGES_SIZE, MADV_HUGEPAGE);
  return memory;
}

void tn_os_discard(void *memory, size_t size) {
  if (madvise(memory, size, MADV_DONTNEED) != 0)
    memset(memory, 0, size);
}

/* Through a pipe, because sandboxes often forbid process_vm_readv. */
bool tn_os_try_read(uintptr_t address, void *out, size_t size) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
    return false;
  bool copied = write(ends[1], (const void *)address, size) == (ssize_t)size &&
                read(ends[0], out, size) == (ssize_t)size;
  close(ends[0]);
  close(ends[1]);
  return copied;
}
