#include "profiler/destination.h"

#include "journal/path.h"
#include "profiler/output.h"
#include "profiler/thread.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MAX_ATTEMPTS = 1000, COMMAND_LINE_SIZE = 8192 };

/* Later attempts put ".PID", and then ".PID-2" and so on, before the extension. */
static void format_path(TnBuffer *out, const char *pattern, int attempt) {
  char pid[24];
  char suffix[40] = "";
  (void)snprintf(pid, sizeof pid, "%" PRIu64, tn_os_get_pid());
  if (attempt > 0)
    (void)snprintf(suffix, sizeof suffix, attempt > 1 ? ".%s-%d" : ".%s", pid, attempt);
  const char *extension = strrchr(tn_path_get_base_name(pattern), '.');
  for (const char *at = pattern;; at++) {
    if (at == extension || (extension == NULL && *at == '\0'))
      tn_buffer_append_string(out, suffix);
    if (at[0] == '%' && at[1] == 'p') {
      tn_buffer_append_string(out, pid);
      at++;
      continue;
    }
    tn_buffer_append(out, at, 1);
    if (*at == '\0')
      return;
  }
}

TnOsStream tn_destination_open(const TnSettings *settings) {
  if (*settings->socket_path != '\0')
    return tn_os_connect(settings->socket_path);
  TnOsStream stream = TN_OS_NO_STREAM;
  TnBuffer path = {0};
  bool exists = tn_buffer_reserve(&path, (size_t)16 * TN_SETTINGS_PATH_SIZE);
  for (int attempt = 0; exists && attempt < MAX_ATTEMPTS; attempt++) {
    path.length = 0;
    format_path(&path, settings->output_path, attempt);
    stream = tn_os_create_file((const char *)path.data, &exists);
  }
  tn_buffer_free(&path);
  return stream;
}

/* `dotnet exec /opt/shop.dll` is called shop. */
static void append_process_name(TnBuffer *out, const char *arguments, size_t size) {
  static const char extension[] = ".dll";
  const char *program = tn_path_get_base_name(arguments);
  for (size_t at = 0; strcmp(program, "dotnet") == 0 && at < size;
       at += strlen(arguments + at) + 1) {
    const char *name = tn_path_get_base_name(arguments + at);
    size_t length = strlen(name);
    if (length > strlen(extension) && strcmp(name + length - strlen(extension), extension) == 0) {
      tn_buffer_append(out, name, length - strlen(extension));
      return;
    }
  }
  tn_buffer_append_string(out, program);
}

bool tn_destination_begin_journal(TnOsStream stream) {
  char arguments[COMMAND_LINE_SIZE];
  size_t size = tn_os_get_command_line(arguments, sizeof arguments);
  TnBuffer payload = {0};
  TnBuffer name = {0};
  tn_buffer_put_number(&payload, tn_os_get_pid());
  append_process_name(&name, arguments, size);
  tn_buffer_move_text(&payload, &name);
  for (size_t i = 0; i + 1 < size; i++) {
    if (arguments[i] == '\0')
      arguments[i] = ' ';
  }
  tn_buffer_put_string(&payload, arguments);
  tn_buffer_put_number(&payload, tn_os_get_wall_clock_us());
  bool opened = tn_output_open(stream, &payload, tn_threads_gather);
  tn_buffer_free(&payload);
  tn_buffer_free(&name);
  return opened;
}
