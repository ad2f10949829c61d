#include "collector/launch.h"

#include "base/path.h"
#include "collector/channel-windows.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { OBEYED_INTERRUPT = 3, STATUS_ENDED_BY_US = 1 };

/* Holding it keeps the pid reserved. */
static _Atomic(HANDLE) launched;
static atomic_int interrupts;

static size_t measure_strings(char *const *strings) {
  size_t size = 0;
  for (; *strings != NULL; strings++)
    size += strlen(*strings) + 1;
  return size;
}

/* As C runtimes undo it: backslashes are special only before a quote. */
static char *put_argument(char *out, const char *argument) {
  bool quoted = *argument == '\0' || strpbrk(argument, " \t\n\v\"") != NULL;
  if (quoted)
    *out++ = '"';
  for (size_t backslashes = 0;; argument++) {
    size_t escapes = *argument == '"'              ? backslashes + 1
                     : *argument == '\0' && quoted ? backslashes
                                                   : 0;
    out = (char *)memset(out, '\\', escapes) + escapes;
    if (*argument == '\0')
      break;
    backslashes = *argument == '\\' ? backslashes + 1 : 0;
    *out++ = *argument;
  }
  if (quoted)
    *out++ = '"';
  return out;
}

static wchar_t *dup_command_line(char *const *command) {
  char *line = calloc(3 * measure_strings(command) + 1, 1);
  char *end = line;
  for (char *const *word = command; line != NULL && *word != NULL; word++) {
    if (word != command)
      *end++ = ' ';
    end = put_argument(end, *word);
  }
  wchar_t *wide = line != NULL ? tn_windows_dup_wide(line) : NULL;
  free(line);
  return wide;
}

static wchar_t *dup_environment_block(char *const *environment) {
  size_t capacity = measure_strings(environment) + 2;
  wchar_t *block = calloc(capacity, sizeof *block);
  for (size_t used = 0; block != NULL && *environment != NULL; environment++)
    used += (size_t)MultiByteToWideChar(CP_UTF8, 0, *environment, -1, block + used,
                                        (int)(capacity - used));
  return block;
}

static void explain(const char *program, const char *folder, TnFailure *failure) {
  DWORD error = GetLastError();
  if (error == ERROR_DIRECTORY)
    tn_failure_set(failure, TN_FAILURE_OTHER, "Cannot run in the folder %s: %s", folder,
                   tn_windows_describe_error());
  else
    tn_launch_explain(program,
                      error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND
                          ? NULL
                          : tn_windows_describe_error(),
                      failure);
}

/* Windows looks for a relative path in our folder, and not in the program's. */
static bool find_in_folder(const wchar_t *folder, const char *program, wchar_t out[MAX_PATH]) {
  wchar_t *wide = folder != NULL && tn_path_get_base_name(program) != program
                      ? tn_windows_dup_wide(program)
                      : NULL;
  wchar_t ours[MAX_PATH];
  bool found = false;
  if (wide != NULL && GetCurrentDirectoryW(MAX_PATH, ours) < MAX_PATH &&
      SetCurrentDirectoryW(folder)) {
    DWORD length = SearchPathW(L".", wide, L".exe", MAX_PATH, out, NULL);
    found = length > 0 && length < MAX_PATH;
    SetCurrentDirectoryW(ours);
  }
  free(wide);
  return found;
}

uint32_t tn_launch(char *const *command, const char *folder, char *const *environment,
                   TnFailure *failure) {
  wchar_t *line = dup_command_line(command);
  wchar_t *block = dup_environment_block(environment);
  wchar_t *wide_folder = folder != NULL ? tn_windows_dup_wide(folder) : NULL;
  wchar_t program[MAX_PATH];
  STARTUPINFOW start = {.cb = sizeof start,
                        .dwFlags = STARTF_USESTDHANDLES,
                        .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                        .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                        .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
  PROCESS_INFORMATION process = {0};
  if (line == NULL || block == NULL || (folder != NULL && wide_folder == NULL)) {
    tn_failure_set(failure, TN_FAILURE_OTHER, "Out of memory");
  } else if (CreateProcessW(find_in_folder(wide_folder, command[0], program) ? program : NULL, line,
                            NULL, NULL, TRUE, CREATE_UNICODE_ENVIRONMENT, block, wide_folder,
                            &start, &process)) {
    CloseHandle(process.hThread);
    launched = process.hProcess;
  } else {
    explain(command[0], folder, failure);
  }
  free(line);
  free(block);
  free(wide_folder);
  return process.dwProcessId;
}

/* The collector launches one program. */
TnExit tn_launch_wait(uint32_t pid) {
  DWORD status = STATUS_ENDED_BY_US;
  WaitForSingleObject(launched, INFINITE);
  GetExitCodeProcess(launched, &status);
  return (TnExit){.status = (int)status};
}

void tn_launch_reap(uint32_t pid) {
  CloseHandle(atomic_exchange(&launched, NULL));
}

/* There is no way to ask one process of a console to end. */
void tn_launch_terminate(uint32_t pid, bool force) {
  TerminateProcess(launched, STATUS_ENDED_BY_US);
}

/* The console gives Ctrl+C to the program too. */
static BOOL WINAPI note_interrupt(DWORD event) {
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT)
    return FALSE;
  return launched != NULL || ++interrupts < OBEYED_INTERRUPT;
}

void tn_launch_forward_signals(void) {
  tn_launch_catch_interrupts();
}

TnChannel tn_launch_catch_interrupts(void) {
  SetConsoleCtrlHandler(note_interrupt, TRUE);
  return TN_CHANNEL_NONE;
}

bool tn_launch_was_interrupted(void) {
  return interrupts > 0;
}
