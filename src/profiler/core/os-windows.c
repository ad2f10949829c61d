#include "profiler/core/os.h"

#include "base/system-windows.h"
#include "base/time-units.h"
#include "profiler/core/clock.h"

#include <psapi.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE_SIZE = 4096, STACK_SIZE = 2 << 20 };

/* In ntdll, and in none of MinGW's headers. */
BOOLEAN NTAPI RtlDllShutdownInProgress(void);

static void (*release_thread)(void *);
static void (*forget_threads)(void);

void tn_lock(TnLock *lock) {
  AcquireSRWLockExclusive((SRWLOCK *)lock);
}

void tn_unlock(TnLock *lock) {
  ReleaseSRWLockExclusive((SRWLOCK *)lock);
}

void tn_condition_init(TnCondition *condition) {
  InitializeConditionVariable((CONDITION_VARIABLE *)condition);
}

void tn_condition_wait(TnCondition *condition, TnLock *lock, unsigned timeout_ms) {
  SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)lock, timeout_ms, 0);
}

void tn_condition_wake_all(TnCondition *condition) {
  WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

/* The two kinds of function differ only in the width of a result that nobody reads. */
static HANDLE create_thread(void *(*run)(void *), void *data) {
  return CreateThread(NULL, STACK_SIZE, (LPTHREAD_START_ROUTINE)(void (*)(void))run, data,
                      STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
}

bool tn_os_start_thread(const char *name, void *(*run)(void *)) {
  HANDLE thread = create_thread(run, NULL);
  return thread != NULL && CloseHandle(thread);
}

bool tn_os_run_on_new_thread(void *(*run)(void *), void *data) {
  HANDLE thread = create_thread(run, data);
  return thread != NULL && WaitForSingleObject(thread, INFINITE) == WAIT_OBJECT_0 &&
         CloseHandle(thread);
}

uint64_t tn_os_get_thread_id(void) {
  return GetCurrentThreadId();
}

void tn_os_sleep(unsigned duration_ms) {
  Sleep(duration_ms);
}

bool tn_os_get_stack_bounds(uintptr_t *low, uintptr_t *high) {
  GetCurrentThreadStackLimits(low, high);
  return true;
}

/* As the process ends, the other threads have been killed, and may have held our locks. */
static void WINAPI on_thread_end(void *data) {
  if (!RtlDllShutdownInProgress())
    release_thread(data);
}

/* Unlike DllMain, this is called while the thread still has its thread-local variables. */
void tn_os_call_at_thread_end(void (*release)(void *), void *data) {
  static TnLock lock;
  static DWORD key = FLS_OUT_OF_INDEXES;
  tn_lock(&lock);
  release_thread = release;
  if (key == FLS_OUT_OF_INDEXES)
    key = FlsAlloc(on_thread_end);
  if (key != FLS_OUT_OF_INDEXES)
    FlsSetValue(key, data);
  tn_unlock(&lock);
}

TnOsThreadClock tn_os_open_thread_clock(void) {
  return (TnOsThreadClock)OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, GetCurrentThreadId());
}

/* A thread's times move only 64 times a second. Its cycles are ticks of the processor's clock. */
uint64_t tn_os_read_thread_clock_ns(TnOsThreadClock clock) {
  ULONG64 ticks = 0;
  if (!QueryThreadCycleTime((HANDLE)clock, &ticks))
    return 0;
  double rate = tn_clock_get_ticks_per_ns(); /* 0 until it has been measured */
  return rate > 0 ? (uint64_t)((double)ticks / rate) : ticks;
}

void tn_os_close_thread_clock(TnOsThreadClock clock) {
  if (clock != 0)
    CloseHandle((HANDLE)clock);
}

uint64_t tn_os_get_pid(void) {
  return GetCurrentProcessId();
}

uint64_t tn_os_get_monotonic_ns(void) {
  LARGE_INTEGER now;
  LARGE_INTEGER rate;
  QueryPerformanceCounter(&now);
  QueryPerformanceFrequency(&rate);
  return (uint64_t)(now.QuadPart / rate.QuadPart * TN_NS_PER_S +
                    now.QuadPart % rate.QuadPart * TN_NS_PER_S / rate.QuadPart);
}

uint64_t tn_os_get_wall_clock_us(void) {
  const uint64_t ticks_in_1970 = 116444736000000000;
  FILETIME now;
  GetSystemTimePreciseAsFileTime(&now);
  return (tn_windows_get_ticks(now) - ticks_in_1970) / 10;
}

uint64_t tn_os_get_resident_bytes(void) {
  return tn_windows_get_resident_bytes(GetCurrentProcess());
}

static uint64_t count_resident_pages(uintptr_t address, uintptr_t end) {
  PSAPI_WORKING_SET_EX_INFORMATION pages[512];
  uint64_t resident = 0;
  while (address < end) {
    DWORD count = 0;
    for (; count < ARRAYSIZE(pages) && address < end; address += PAGE_SIZE)
      pages[count++] = (PSAPI_WORKING_SET_EX_INFORMATION){(void *)address};
    QueryWorkingSetEx(GetCurrentProcess(), pages, count * sizeof *pages);
    while (count > 0)
      resident += pages[--count].VirtualAttributes.Valid;
  }
  return resident;
}

uint64_t tn_os_get_resident_bytes_in(uintptr_t low, uintptr_t high) {
  uint64_t pages = 0;
  MEMORY_BASIC_INFORMATION region;
  while (low < high && VirtualQuery((void *)low, &region, sizeof region) != 0) {
    low = (uintptr_t)region.BaseAddress + region.RegionSize;
    if (region.State == MEM_COMMIT)
      pages += count_resident_pages((uintptr_t)region.BaseAddress, low);
  }
  return pages * PAGE_SIZE;
}

size_t tn_os_get_command_line(char *out, size_t size) {
  return tn_windows_split_command_line(GetCommandLineW(), out, size);
}

/* Called once, and never freed. */
char **tn_os_get_environment(void) {
  static char *none[] = {NULL};
  wchar_t *block = GetEnvironmentStringsW();
  if (block == NULL)
    return none;
  const wchar_t *end = block;
  while (*end != 0)
    end += wcslen(end) + 1;
  char *text = tn_windows_dup_utf8(block, (int)(end - block));
  FreeEnvironmentStringsW(block);
  char **list = text != NULL ? tn_windows_list_strings(text) : NULL;
  return list != NULL ? list : none;
}

/* Nothing forks here, but a process that exits is left with one thread in just the same way. */
void *tn_os_find_function(const void *address, const char *name) {
  HMODULE library = NULL;
  return GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, address, &library)
             ? (void *)GetProcAddress(library, name)
             : NULL;
}

void tn_os_call_after_fork(void (*forget)(void)) {
  forget_threads = forget;
}

void tn_os_hold_endings(bool holds_termination) {}

bool tn_os_is_ending_held(void) {
  return false;
}

void tn_os_release_ending(void) {}

BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *reserved);

/* The library pins itself, and so is detached only at exit. Destructors run after this. */
BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *reserved) {
  if (reason == DLL_PROCESS_ATTACH)
    return GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN |
                                  GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                              (const wchar_t *)module, &module);
  if (reason == DLL_PROCESS_DETACH && forget_threads != NULL)
    forget_threads();
  return TRUE;
}

void *tn_os_reserve(size_t size) {
  return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

/* Memory that is given back might not be had again. Unlocking takes it out of the working set. */
void tn_os_discard(void *memory, size_t size) {
  memset(memory, 0, size);
  VirtualUnlock(memory, size);
}

/* Touching the guard page of another thread's stack would keep that stack from growing. */
bool tn_os_try_read(uintptr_t address, void *out, size_t size) {
  MEMORY_BASIC_INFORMATION region;
  return VirtualQuery((void *)address, &region, sizeof region) != 0 && region.State == MEM_COMMIT &&
         !(region.Protect & PAGE_GUARD) &&
         ReadProcessMemory(GetCurrentProcess(), (void *)address, out, size, NULL);
}
