#include "base/system-windows.h"

#include <psapi.h>
#include <sddl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

wchar_t *tn_windows_dup_wide(const char *text) {
  int count = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
  wchar_t *wide = calloc((size_t)count + 1, sizeof *wide);
  if (wide != NULL)
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
  return wide;
}

char *tn_windows_dup_utf8(const wchar_t *text, int length) {
  int size = WideCharToMultiByte(CP_UTF8, 0, text, length, NULL, 0, NULL, NULL);
  char *utf8 = calloc((size_t)size + 2, 1); /* Even a block that was cut short has its end. */
  if (utf8 != NULL)
    WideCharToMultiByte(CP_UTF8, 0, text, length, utf8, size, NULL, NULL);
  return utf8;
}

char **tn_windows_list_strings(char *block) {
  size_t count = 0;
  for (const char *next = block; *next != '\0'; next += strlen(next) + 1)
    count++;
  char **list = calloc(count + 1, sizeof *list);
  for (size_t i = 0; list != NULL && i < count; i++, block += strlen(block) + 1)
    list[i] = block;
  return list;
}

size_t tn_windows_split_command_line(const wchar_t *line, char *out, size_t size) {
  static const char SUFFIX[] = ".exe";
  char *text = tn_windows_dup_utf8(line, -1);
  size_t length = 0;
  for (const char *next = text != NULL ? text : ""; *next != '\0' && length + 1 < size;) {
    bool is_program = length == 0;
    for (bool quoted = false; *next != '\0' && (quoted || *next != ' '); next++) {
      if (*next == '"')
        quoted = !quoted;
      else if (length + 2 < size)
        out[length++] = *next;
    }
    if (is_program && length > strlen(SUFFIX) &&
        _strnicmp(out + length - strlen(SUFFIX), SUFFIX, strlen(SUFFIX)) == 0)
      length -= strlen(SUFFIX);
    out[length++] = '\0';
    next += strspn(next, " ");
  }
  out[length] = '\0';
  free(text);
  return length;
}

uint64_t tn_windows_get_start_ticks(HANDLE process) {
  FILETIME start = {0};
  FILETIME unused;
  GetProcessTimes(process, &start, &unused, &unused, &unused);
  return tn_windows_get_ticks(start);
}

uint64_t tn_windows_get_resident_bytes(HANDLE process) {
  PROCESS_MEMORY_COUNTERS memory = {0};
  GetProcessMemoryInfo(process, &memory, sizeof memory);
  return memory.WorkingSetSize;
}

PSID tn_windows_get_user(HANDLE process, TnWindowsUser *user) {
  HANDLE token = NULL;
  if (!OpenProcessToken(process, TOKEN_QUERY, &token))
    return NULL;
  bool known = GetTokenInformation(token, TokenUser, user, sizeof *user, &(DWORD){0});
  CloseHandle(token);
  return known ? user->token.User.Sid : NULL;
}

bool tn_windows_make_private(SECURITY_ATTRIBUTES *attributes) {
  *attributes = (SECURITY_ATTRIBUTES){.nLength = sizeof *attributes};
  TnWindowsUser user;
  PSID id = tn_windows_get_user(GetCurrentProcess(), &user);
  char *name = NULL;
  if (id == NULL || !ConvertSidToStringSidA(id, &name))
    return false;
  char rules[512];
  (void)snprintf(rules, sizeof rules, "O:%sD:P(A;;FA;;;%s)(A;;FA;;;BA)", name, name);
  LocalFree(name);
  return ConvertStringSecurityDescriptorToSecurityDescriptorA(
      rules, SDDL_REVISION_1, &attributes->lpSecurityDescriptor, NULL);
}
