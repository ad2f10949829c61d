/* What the profiler library and the collector both need from Windows. Text is UTF-8. */
#pragma once

#define WIN32_LEAN_AND_MEAN
#include <stdbool.h>
#include <stdint.h>
#include <windows.h>

/* Both return NULL if there is no memory. Release with free(). A `length` of -1 is up to the first
 * zero, and takes that too. */
wchar_t *tn_windows_dup_wide(const char *text);
char *tn_windows_dup_utf8(const wchar_t *text, int length);

/* Points at each string of a block that an empty one ends. Release with free(). */
char **tn_windows_list_strings(char *block);

/* The words of a command line, each ended by a zero byte, and the program without its ".exe". For
 * people to read: escaped quotes are not told from others. Returns the length. */
size_t tn_windows_split_command_line(const wchar_t *line, char *out, size_t size);

static inline uint64_t tn_windows_get_ticks(FILETIME time) {
  return (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
}

/* In units of 100 ns since 1601. Both return 0 if unknown. */
uint64_t tn_windows_get_start_ticks(HANDLE process);
uint64_t tn_windows_get_resident_bytes(HANDLE process);

typedef union {
  TOKEN_USER token;
  uint8_t space[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
} TnWindowsUser;

/* The result lies in `user`. NULL if unknown. */
PSID tn_windows_get_user(HANDLE process, TnWindowsUser *user);

/* Admits this process's user and, like root elsewhere, elevated administrators. Release
 * `lpSecurityDescriptor` with LocalFree(). */
bool tn_windows_make_private(SECURITY_ATTRIBUTES *attributes);
