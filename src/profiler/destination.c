#include "profiler/destination.h"

#include "base/path.h"
#include "journal/program.h"
#include "profiler/calls/gather.h"
#include "profiler/core/output.h"
#include "profiler/core/thread.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MAX_ATTEMPTS = 1000, COMMAND_LINE_SIZE = 8192 };

/* Under a size cap, what stands behind the stream that was just opened, until its journal begins.
 */
static TnSegments *opened_segments;

/* Later attempts put ".PID", and then ".PID-2" and so on, before the extension. */
static void format_path(TnBuffer *out, const char *pattern, int attempt) {
  char pid[24];
  char suffix[40] = "";
  (void)snprintf(pid, sizeof pid, "%" PRIu64, tn_os_get_pid());
  if (attempt > 0)
    (void)snprintf(suffix, sizeof suffix, attempt > 1 ? ".%s-%d" : ".%s", pid, attempt);
  const char *extension = tn_path_find_extension(pattern);
  for (const char *at = pattern;; at++) {
    if (at == extension)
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

static TnOsStream create(const char *path, uint64_t max_bytes, bool *exists) {
  static const TnSegmentFiles files = {tn_os_create_file, tn_os_write, tn_os_close,
                                       tn_os_remove_file};
  if (max_bytes == 0)
    return tn_os_create_file(path, exists);
  opened_segments = tn_segments_new(path, max_bytes, &files, exists);
  return opened_segments != NULL ? TN_OUTPUT_IN_SEGMENTS : TN_OS_NO_STREAM;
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
    stream = create((const char *)path.data, settings->max_bytes, &exists);
  }
  tn_buffer_free(&path);
  return stream;
}

static void gather_pending(void) {
  tn_threads_gather();
  tn_calls_gather_if_due();
}

bool tn_destination_begin_journal(TnOsStream stream) {
  char arguments[COMMAND_LINE_SIZE];
  size_t size = tn_os_get_command_line(arguments, sizeof arguments);
  TnBuffer payload = {0};
  TnBuffer name = {0};
  tn_buffer_put_number(&payload, tn_os_get_pid());
  size_t name_length;
  const char *program = tn_program_find_name(arguments, size, &name_length);
  tn_buffer_append(&name, program, name_length);
  tn_buffer_move_text(&payload, &name);
  for (size_t i = 0; i + 1 < size; i++) {
    if (arguments[i] == '\0')
      arguments[i] = ' ';
  }
  tn_buffer_put_string(&payload, arguments);
  tn_buffer_put_number(&payload, tn_os_get_wall_clock_us());
  bool opened = tn_output_open(stream, opened_segments, &payload, gather_pending);
  opened_segments = NULL;
  tn_buffer_free(&payload);
  tn_buffer_free(&name);
  return opened;
}
