/* Describes processes from what Windows tells of them, and from their own memory. */
#include "base/order.h"
#include "collector/channel-windows.h"
#include "collector/environment.h"
#include "collector/target.h"
#include "system/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tlhelp32.h>
#include <winternl.h>

enum { ENDING_WAIT_MS = 500, NEWBORN_TICKS = 30000000 };
/* The runtime's pipe is absent while it starts, and for a moment after each client. */
enum { ABSENCE_WAIT_MS = 2000, ABSENCE_POLL_MS = 10 };
enum { LARGEST_ENVIRONMENT = 1 << 22 };

/* RTL_USER_PROCESS_PARAMETERS, as far as the environment's size. */
typedef struct {
  RTL_USER_PROCESS_PARAMETERS documented;
  const wchar_t *environment;
  uint8_t others[0x368];
  size_t environment_size;
} Parameters;

static wchar_t *dup_foreign_text(HANDLE process, const wchar_t *address, size_t size) {
  wchar_t *text =
      size <= LARGEST_ENVIRONMENT ? calloc(size / sizeof *text + 2, sizeof *text) : NULL;
  if (text != NULL)
    ReadProcessMemory(process, address, text, size, NULL);
  return text;
}

static void read_command(HANDLE process, const UNICODE_STRING *command, TnTarget *target) {
  char arguments[4096];
  wchar_t *line = dup_foreign_text(process, command->Buffer, command->Length);
  if (line != NULL)
    tn_target_set_command(target, arguments,
                          tn_windows_split_command_line(line, arguments, sizeof arguments));
  free(line);
}

/* Returns whether the environment turns the diagnostics pipe off. */
static bool read_environment(HANDLE process, const Parameters *parameters, TnTarget *target) {
  size_t size = parameters->environment_size;
  wchar_t *wide = dup_foreign_text(process, parameters->environment, size);
  char *block = wide != NULL ? tn_windows_dup_utf8(wide, (int)(size / sizeof *wide)) : NULL;
  char **list = block != NULL ? tn_windows_list_strings(block) : NULL;
  target->bars_profilers =
      list != NULL && tn_environment_find_diagnostics_off(list, "Profiler") != NULL;
  bool off = list != NULL && tn_environment_find_diagnostics_off(list, "IPC") != NULL;
  free(list);
  free(block);
  free(wide);
  return off;
}

/* Returns the same. */
static bool read_parameters(TnTarget *target) {
  HANDLE process =
      OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_VM_READ, FALSE, target->pid);
  if (process == NULL)
    return false;
  PROCESS_BASIC_INFORMATION basics;
  const void *address = NULL;
  Parameters parameters;
  bool off = false;
  if (NtQueryInformationProcess(process, ProcessBasicInformation, &basics, sizeof basics, NULL) >=
          0 &&
      ReadProcessMemory(process, &basics.PebBaseAddress->ProcessParameters, (void *)&address,
                        sizeof address, NULL) &&
      ReadProcessMemory(process, address, &parameters, sizeof parameters, NULL)) {
    read_command(process, &parameters.documented.CommandLine, target);
    off = read_environment(process, &parameters, target);
  }
  CloseHandle(process);
  return off;
}

static void read_user(HANDLE process, TnTarget *target) {
  TnWindowsUser user;
  PSID id = process != NULL ? tn_windows_get_user(process, &user) : NULL;
  char name[256];
  char domain[256];
  SID_NAME_USE use;
  bool known = id != NULL && LookupAccountSidA(NULL, id, name, &(DWORD){sizeof name}, domain,
                                               &(DWORD){sizeof domain}, &use);
  tn_text_copy(target->user, sizeof target->user, known ? name : "another user");
  tn_text_flatten(target->user);
}

/* A shared runtime lies in a folder that is named after its version. */
static bool find_runtime_library(TnTarget *target) {
  static const char FRAMEWORK[] = "\\Microsoft.NETCore.App\\";
  HANDLE modules = CreateToolhelp32Snapshot(TH32CS_SNAPMODULE | TH32CS_SNAPMODULE32, target->pid);
  if (modules == INVALID_HANDLE_VALUE)
    return false;
  MODULEENTRY32 module = {.dwSize = sizeof module};
  bool found = Module32First(modules, &module);
  while (found && _stricmp(module.szModule, "coreclr.dll") != 0)
    found = Module32Next(modules, &module);
  CloseHandle(modules);
  const char *version = found ? strstr(module.szExePath, FRAMEWORK) : NULL;
  if (version != NULL) {
    version += strlen(FRAMEWORK);
    snprintf(target->runtime, sizeof target->runtime, "%.*s", (int)strcspn(version, "\\"), version);
    tn_text_flatten(target->runtime);
  }
  return found;
}

/* Any user may see that a pipe exists, which gives away single-file programs too. */
static TnTargetAccess examine(TnTarget *target, bool is_open) {
  snprintf(target->diagnostics_pipe, sizeof target->diagnostics_pipe,
           TN_PIPE_PREFIX "dotnet-diagnostic-%u", target->pid);
  tn_pipe_name_control(target->control_pipe, target->pid, target->start_ticks);
  if (!tn_pipe_exists(target->control_pipe))
    target->control_pipe[0] = '\0';
  bool has_pipe = target->control_pipe[0] != '\0' || tn_pipe_exists(target->diagnostics_pipe);
  if (!find_runtime_library(target) && !has_pipe)
    return TN_TARGET_NOT_DOTNET;
  if (!is_open)
    return TN_TARGET_NO_PERMISSION;
  return read_parameters(target) && !has_pipe ? TN_TARGET_DIAGNOSTICS_OFF : TN_TARGET_READY;
}

static HANDLE open_process(uint32_t pid) {
  return OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | SYNCHRONIZE, FALSE, pid);
}

static bool describe(const PROCESSENTRY32 *entry, TnTarget *target, bool only_dotnet) {
  uint32_t pid = entry->th32ProcessID;
  *target = (TnTarget){.pid = pid, .inner_pid = pid};
  tn_text_name_program(entry->szExeFile, strlen(entry->szExeFile), target->name,
                       sizeof target->name);
  tn_text_flatten(target->name);
  HANDLE process = open_process(pid);
  bool wanted = process == NULL || WaitForSingleObject(process, 0) != WAIT_OBJECT_0;
  if (wanted && process != NULL) {
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    target->start_ticks = tn_windows_get_start_ticks(process);
    target->is_newborn = tn_windows_get_ticks(now) < target->start_ticks + NEWBORN_TICKS;
    target->resident_bytes = tn_windows_get_resident_bytes(process);
  }
  target->access = wanted ? examine(target, process != NULL) : TN_TARGET_NOT_DOTNET;
  wanted = wanted && !(only_dotnet && target->access == TN_TARGET_NOT_DOTNET);
  if (wanted)
    read_user(process, target);
  if (process != NULL)
    CloseHandle(process);
  return wanted;
}

static int compare_pids(const void *first, const void *second) {
  uint32_t a = ((const TnTarget *)first)->pid;
  uint32_t b = ((const TnTarget *)second)->pid;
  return TN_COMPARE(a, b);
}

/* The process with this pid or, for 0, all that are .NET. */
static TnTarget *list(uint32_t pid, size_t *count) {
  TnTarget *targets = NULL;
  *count = 0;
  HANDLE processes = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
  if (processes == INVALID_HANDLE_VALUE)
    return NULL;
  PROCESSENTRY32 entry = {.dwSize = sizeof entry};
  for (bool more = Process32First(processes, &entry); more;
       more = Process32Next(processes, &entry)) {
    TnTarget target;
    if (entry.th32ProcessID != 0 && (pid == 0 || entry.th32ProcessID == pid) &&
        describe(&entry, &target, pid == 0))
      tn_target_append(&targets, count, &target);
  }
  CloseHandle(processes);
  return targets;
}

TnTarget *tn_target_list(size_t *count) {
  TnTarget *targets = list(0, count);
  if (targets != NULL)
    qsort(targets, *count, sizeof *targets, compare_pids);
  return targets;
}

bool tn_target_describe(uint32_t pid, TnTarget *target) {
  size_t count = 0;
  TnTarget *found = pid != 0 ? list(pid, &count) : NULL;
  *target = found != NULL
                ? *found
                : (TnTarget){.pid = pid, .inner_pid = pid, .access = TN_TARGET_NOT_DOTNET};
  free(found);
  return count > 0;
}

static bool ends_within(const TnTarget *target, DWORD wait_ms) {
  HANDLE process = open_process(target->pid);
  if (process == NULL)
    return GetLastError() != ERROR_ACCESS_DENIED;
  bool ends = tn_windows_get_start_ticks(process) != target->start_ticks ||
              WaitForSingleObject(process, wait_ms) == WAIT_OBJECT_0;
  CloseHandle(process);
  return ends;
}

bool tn_target_is_ending(const TnTarget *target) {
  return ends_within(target, ENDING_WAIT_MS);
}

/* Windows stops threads and not processes, so a request to one that stands still just times out. */
/* Pipes go with their process. */
void tn_target_sweep(const TnTarget *target) {}

bool tn_target_is_suspended(const TnTarget *target) {
  return false;
}

/* Any process can take a pipe's name, so the server must be the one that is meant. */
static TnChannel connect_to_pipe(const TnTarget *target, const char *name) {
  HANDLE pipe = tn_pipe_connect(name, TN_TARGET_PATIENCE_MS);
  ULONG server = 0;
  if (pipe == NULL || (GetNamedPipeServerProcessId(pipe, &server) && server == target->pid))
    return tn_channel_adopt(pipe);
  CloseHandle(pipe);
  errno = ENOENT;
  return TN_CHANNEL_NONE;
}

TnChannel tn_target_connect_diagnostics(const TnTarget *target) {
  for (int waited_ms = 0; waited_ms < ABSENCE_WAIT_MS &&
                          !tn_pipe_exists(target->diagnostics_pipe) &&
                          !ends_within(target, ABSENCE_POLL_MS);)
    waited_ms += ABSENCE_POLL_MS;
  return connect_to_pipe(target, target->diagnostics_pipe);
}

TnChannel tn_target_connect_control(const TnTarget *target) {
  return connect_to_pipe(target, target->control_pipe);
}
