#include "profiler/control-server.h"

#include "journal/control.h"
#include "profiler/destination.h"
#include "profiler/events.h"
#include "profiler/output.h"
#include "profiler/recorder.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { STOP_WAIT_MS = 1000 };

typedef struct {
  TnOsStream client;
  char *argument;
} Request;

__attribute__((format(printf, 2, 3))) static void reply(Request *request, const char *format, ...) {
  char line[512];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(line, sizeof line - 1, format, arguments);
  va_end(arguments);
  size_t length = strlen(line);
  line[length] = '\n';
  tn_os_write(request->client, line, length + 1);
}

static bool parse_settings(Request *request, TnSettings *settings) {
  char *rest = NULL;
  for (char *item = strtok_r(request->argument, "\t", &rest); item != NULL;
       item = strtok_r(NULL, "\t", &rest)) {
    if (!tn_settings_apply(settings, item)) {
      reply(request, "error " TN_CONTROL_ERROR_USAGE " This setting is not valid: %s", item);
      return false;
    }
  }
  return true;
}

static void run_record(Request *request) {
  TnSettings settings = {0};
  if (tn_recorder_get_current() != 0) {
    reply(request, "error " TN_CONTROL_ERROR_BUSY " The process is being recorded already.");
    return;
  }
  if (!parse_settings(request, &settings))
    return;
  if (!tn_destination_is_named(&settings)) {
    reply(request, "ok");
    tn_recorder_start(&settings, request->client, false);
    request->client = TN_OS_NO_STREAM;
    return;
  }
  TnOsStream stream = tn_destination_open(&settings);
  if (stream != TN_OS_NO_STREAM && tn_recorder_start(&settings, stream, false))
    reply(request, "ok");
  else
    reply(request, "error " TN_CONTROL_ERROR_FAILED " The process could not start a journal at %s.",
          *settings.socket_path != '\0' ? settings.socket_path : settings.output_path);
}

static void run_snapshot(Request *request) {
  TnSnapshotResult result;
  if (tn_recorder_take_snapshot(&result))
    reply(request, "ok snapshot=%" PRIu64 " pause_ns=%" PRIu64 " objects=%" PRIu64,
          tn_recorder_get_snapshot_count(), result.pause_ns, result.object_count);
  else
    reply(request, "error " TN_CONTROL_ERROR_FAILED " %s",
          tn_output_is_alive()
              ? "The runtime did not report its heap; it may be starting or ending."
              : "The recording ended during the snapshot.");
}

static void run_pause(Request *request) {
  tn_recorder_set_paused(true);
  reply(request, "ok");
}

static void run_resume(Request *request) {
  tn_recorder_set_paused(false);
  reply(request, "ok");
}

static void run_mark(Request *request) {
  tn_recorder_mark(request->argument);
  reply(request, "ok");
}

/* The client may be the journal's reader too, so it is not kept waiting for long. */
static void run_stop(Request *request) {
  tn_recorder_stop();
  tn_output_wait_until_sent(STOP_WAIT_MS);
  reply(request, "ok");
}

static void run_status(Request *request) {
  char heap[40] = "";
  if (tn_events_get_heap_bytes() != 0)
    (void)snprintf(heap, sizeof heap, " heap_bytes=%" PRIu64, tn_events_get_heap_bytes());
  reply(request,
        "ok pid=%" PRIu64 " recording=%d paused=%d allocations=%d snapshots=%" PRIu64
        " resident_bytes=%" PRIu64 "%s",
        tn_os_get_pid(), tn_recorder_get_current() != 0, tn_recorder_is_paused(),
        tn_recorder_get_allocations(), tn_recorder_get_snapshot_count(), tn_os_get_resident_bytes(),
        heap);
}

static const struct {
  const char *name;
  void (*run)(Request *);
  bool needs_recording;
} commands[] = {
    {TN_CONTROL_RECORD, run_record, false}, {TN_CONTROL_SNAPSHOT, run_snapshot, true},
    {TN_CONTROL_PAUSE, run_pause, true},    {TN_CONTROL_RESUME, run_resume, true},
    {TN_CONTROL_MARK, run_mark, true},      {TN_CONTROL_STOP, run_stop, true},
    {TN_CONTROL_STATUS, run_status, false},
};

static void serve(Request *request) {
  char line[TN_CONTROL_LINE_SIZE];
  if (!tn_os_control_read_line(request->client, line, sizeof line)) {
    reply(request, "error " TN_CONTROL_ERROR_USAGE " A command is one line of under %d bytes.",
          TN_CONTROL_LINE_SIZE);
    return;
  }
  request->argument = line + strcspn(line, " ");
  if (*request->argument != '\0')
    *request->argument++ = '\0';
  tn_recorder_catch_up();
  for (size_t i = 0; i < sizeof commands / sizeof commands[0]; i++) {
    if (strcmp(line, commands[i].name) != 0)
      continue;
    if (commands[i].needs_recording && tn_recorder_get_current() == 0)
      reply(request, "error " TN_CONTROL_ERROR_IDLE " The process is not being recorded.");
    else
      commands[i].run(request);
    return;
  }
  reply(request, "error " TN_CONTROL_ERROR_USAGE " There is no such command.");
}

static void *run(void *unused) {
  for (;;) {
    Request request = {tn_os_control_wait(tn_recorder_catch_up())};
    if (request.client != TN_OS_NO_STREAM)
      serve(&request);
    tn_os_close(request.client);
  }
  return NULL;
}

bool tn_control_server_start(void) {
  return tn_os_start_thread("tenure-control", run);
}
