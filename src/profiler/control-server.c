#include "profiler/control-server.h"

#include "journal/control.h"
#include "profiler/calls/gather.h"
#include "profiler/core/output.h"
#include "profiler/destination.h"
#include "profiler/events.h"
#include "profiler/recorder.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { STOP_WAIT_MS = 1000, INNER_WAIT_MS = 100 };

typedef struct {
  TnOsStream client;
  char *argument;
  char reply[TN_CONTROL_REPLY_SIZE];
} Request;

/* A command from the program itself, on its way to the control thread. */
static struct {
  TnLock lock;
  TnCondition changed;
  bool is_served;
  char *line; /* NULL when there is none */
  Request *request;
} inner;

__attribute__((format(printf, 2, 3))) static void reply(Request *request, const char *format, ...) {
  char *line = request->reply;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(line, TN_CONTROL_REPLY_SIZE - 1, format, arguments);
  va_end(arguments);
  size_t length = strlen(line);
  line[length] = '\n';
  if (request->client != TN_OS_NO_STREAM)
    tn_os_write(request->client, line, length + 1);
  line[length] = '\0';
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
  if (!tn_destination_is_named(&settings) && request->client != TN_OS_NO_STREAM) {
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
  tn_calls_switch(TN_CALLS_OFF);
  reply(request, "ok");
}

static void run_resume(Request *request) {
  tn_recorder_set_paused(false);
  tn_calls_switch(TN_CALLS_ON);
  reply(request, "ok");
}

static bool parse_switch(Request *request, bool *on) {
  *on = strcmp(request->argument, "on") == 0;
  if (*on || strcmp(request->argument, "off") == 0)
    return true;
  reply(request, "error " TN_CONTROL_ERROR_USAGE " The switch is either on or off.");
  return false;
}

static void run_allocations(Request *request) {
  bool on = false;
  if (!parse_switch(request, &on))
    return;
  if (on && tn_recorder_get_allocations() == TN_RECORD_ALLOCATIONS_OFF) {
    reply(request, "error " TN_CONTROL_ERROR_FAILED " This recording began with --allocations off; "
                   "begin with --paused to switch them on later.");
    return;
  }
  tn_recorder_set_paused(!on);
  reply(request, "ok");
}

static void run_calls(Request *request) {
  bool on = false;
  if (!parse_switch(request, &on))
    return;
  if (on && tn_calls_get_state() == TN_CALLS_ABSENT) {
    reply(request, "error " TN_CONTROL_ERROR_FAILED
                   " Calls can be counted only in a program that was launched with --calls.");
    return;
  }
  tn_calls_switch(on ? TN_CALLS_ON : TN_CALLS_OFF);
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
        "ok pid=%" PRIu64 " recording=%d paused=%d allocations=%d calls=%d snapshots=%" PRIu64
        " resident_bytes=%" PRIu64 "%s",
        tn_os_get_pid(), tn_recorder_get_current() != 0, tn_recorder_is_paused(),
        tn_recorder_get_allocations(), tn_calls_get_state(), tn_recorder_get_snapshot_count(),
        tn_os_get_resident_bytes(), heap);
}

static const struct {
  const char *name;
  void (*run)(Request *);
  bool needs_recording;
} commands[] = {
    {TN_CONTROL_RECORD, run_record, false},
    {TN_CONTROL_SNAPSHOT, run_snapshot, true},
    {TN_CONTROL_PAUSE, run_pause, true},
    {TN_CONTROL_RESUME, run_resume, true},
    {TN_CONTROL_MARK, run_mark, true},
    {TN_CONTROL_STOP, run_stop, true},
    {TN_CONTROL_STATUS, run_status, false},
    {TN_CONTROL_CALLS, run_calls, true},
    {TN_CONTROL_ALLOCATIONS, run_allocations, true},
};

static void carry_out(Request *request, char *line) {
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

static void serve(Request *request) {
  char line[TN_CONTROL_LINE_SIZE];
  if (!tn_os_control_read_line(request->client, line, sizeof line)) {
    reply(request, "error " TN_CONTROL_ERROR_USAGE " A command is one line of under %d bytes.",
          TN_CONTROL_LINE_SIZE);
    return;
  }
  carry_out(request, line);
}

static void serve_inner(void) {
  tn_lock(&inner.lock);
  char *line = inner.line;
  tn_unlock(&inner.lock);
  if (line == NULL)
    return;
  carry_out(inner.request, line);
  tn_lock(&inner.lock);
  inner.line = NULL;
  tn_condition_wake_all(&inner.changed);
  tn_unlock(&inner.lock);
}

int tenure_control(const char *command, char *reply, int reply_size) {
  Request request = {TN_OS_NO_STREAM,
                     .reply = "error " TN_CONTROL_ERROR_IDLE " The profiler is not running."};
  TnBuffer line = {0};
  tn_buffer_append(&line, command, strnlen(command, TN_CONTROL_LINE_SIZE - 1));
  tn_buffer_append(&line, "", 1);
  tn_lock(&inner.lock);
  if (inner.is_served && !line.is_short) {
    while (inner.line != NULL)
      tn_condition_wait(&inner.changed, &inner.lock, INNER_WAIT_MS);
    inner.line = (char *)line.data;
    inner.request = &request;
    tn_os_control_wake();
    while (inner.line == (char *)line.data)
      tn_condition_wait(&inner.changed, &inner.lock, INNER_WAIT_MS);
  }
  tn_unlock(&inner.lock);
  tn_buffer_free(&line);
  if (reply != NULL && reply_size > 0)
    (void)snprintf(reply, (size_t)reply_size, "%s", request.reply);
  return strncmp(request.reply, "ok", 2) == 0;
}

static void *run(void *unused) {
  for (;;) {
    Request request = {tn_os_control_wait(tn_recorder_catch_up())};
    if (request.client != TN_OS_NO_STREAM)
      serve(&request);
    tn_os_close(request.client);
    serve_inner();
  }
  return NULL;
}

bool tn_control_server_start(void) {
  tn_condition_init(&inner.changed);
  inner.is_served = tn_os_start_thread("tenure-control", run);
  return inner.is_served;
}
