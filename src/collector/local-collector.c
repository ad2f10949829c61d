/* A collector of processes on this machine. */
#include "base/time-units.h"
#include "collector/attach.h"
#include "collector/background.h"
#include "collector/collector-private.h"
#include "collector/environment.h"
#include "collector/listener.h"
#include "collector/variables.h"
#include "journal/control.h"
#include "journal/program.h"
#include "system/text.h"
#include "system/words.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* A signal handler cannot wake a thread that waits on a condition, so it looks this often. */
enum { LOOK_INTERVAL_MS = 50, CONNECT_WAIT_MS = 10000, CONTROL_POLL_MS = 10 };

typedef struct {
  TnCollector base;
  atomic_int references; /* The thread that watches the program can outlive the owner's. */
  bool stopping;         /* Under the lock of the streams. */
  uint64_t deadline_ms;

  char program[256];
  TnListener listener;
  TnBackground acceptor;

  TnAttachment attachment;
  uint64_t dump_interval_ms; /* With EventPipe, the timer is ours to keep. */
  atomic_uint dumps;
} Local;

static uint64_t get_time_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / TN_NS_PER_MS;
}

static void release(TnCollector *base) {
  Local *self = (Local *)base;
  if (atomic_fetch_sub(&self->references, 1) > 1)
    return;
  tn_streams_clear(&self->base.streams);
  free(self);
}

static void *accept_streams(void *data) {
  Local *self = data;
  uint32_t pid;
  TnChannel channel;
  while ((channel = tn_listener_accept(&self->listener, &pid)) != TN_CHANNEL_NONE) {
    TnTarget target;
    tn_target_describe(pid, &target);
    tn_streams_add(&self->base.streams, &target, channel, false);
  }
  tn_listener_shut(&self->listener); /* After a failure, nobody must be left waiting. */
  return NULL;
}

static void *watch_program(void *data) {
  Local *self = data;
  TnExit exit = tn_launch_wait(self->base.pid);
  pthread_mutex_lock(&self->base.streams.lock);
  tn_launch_reap(self->base.pid);
  self->base.exit = exit;
  self->base.exited = true;
  pthread_cond_broadcast(&self->base.streams.changed);
  pthread_mutex_unlock(&self->base.streams.lock);
  tn_collector_free(&self->base);
  return NULL;
}

static bool launch_program(Local *self, const TnRecordOptions *options, TnFailure *failure) {
  TnSettings settings = options->settings;
  tn_text_copy(settings.socket_path, sizeof settings.socket_path, self->listener.path);
  TnVariables variables;
  if (!tn_variables_init(&variables, &settings, failure))
    return false;
  char **environment = tn_environment_change(environ, options->environment);
  char **final = environment != NULL ? tn_environment_change(environment, variables.list) : NULL;
  const char *off = final != NULL ? tn_environment_find_diagnostics_off(final, "Profiler") : NULL;
  if (final == NULL)
    tn_failure_set(failure, TN_FAILURE_OTHER, _("Out of memory"));
  else if (off != NULL)
    tn_failure_set(failure, TN_FAILURE_DIAGNOSTICS_OFF,
                   _("Diagnostics are turned off by %s, which keeps profilers out; unset it"), off);
  else
    self->base.pid = tn_launch(options->command, options->folder, final, failure);
  free(final);
  free(environment);
  return self->base.pid != 0;
}

static void stop_listening(Local *self) {
  tn_listener_shut(&self->listener);
  tn_background_join(self->acceptor);
  tn_listener_close(&self->listener);
}

static bool launch(Local *self, const TnRecordOptions *options, TnFailure *failure) {
  self->base.launched = true;
  tn_text_copy(self->program, sizeof self->program, options->command[0]);
  if (!tn_listener_open(&self->listener, failure))
    return false;
  if (!tn_background_start_joinable(&self->acceptor, accept_streams, self)) {
    tn_listener_close(&self->listener);
    return tn_failure_set(failure, TN_FAILURE_OTHER, _("Cannot start a thread"));
  }
  if (launch_program(self, options, failure)) {
    self->references++;
    if (tn_background_start(watch_program, self))
      return true;
    self->references--;
    tn_launch_terminate(self->base.pid, true);
    tn_failure_set(failure, TN_FAILURE_OTHER, _("Cannot start a thread"));
  }
  stop_listening(self);
  tn_streams_join(&self->base.streams);
  return false;
}

static bool attach(Local *self, const TnRecordOptions *options, TnChannel cancel,
                   TnFailure *failure) {
  TnAttachment *attachment = &self->attachment;
  if (!tn_attach(options, attachment, cancel, failure))
    return false;
  self->base.pid = options->pid;
  self->base.attached = attachment->target;
  self->base.is_delayed = attachment->names_come_last;
  tn_text_copy(self->base.why_events, sizeof self->base.why_events, attachment->why_events);
  self->dump_interval_ms = attachment->uses_events ? options->settings.snapshot_interval_ms : 0;
  tn_streams_add(&self->base.streams, &attachment->target, attachment->stream,
                 attachment->uses_events);
  /* The profiler agrees to record before it begins, but answers nothing else until it has. */
  if (!attachment->uses_events)
    tn_control_get_status(&attachment->target, &(TnTargetStatus){0}, cancel, NULL);
  return true;
}

/* With the lock held. */
static bool is_over(const Local *self) {
  return self->stopping ||
         (self->base.launched ? self->base.exited : self->base.streams.open == NULL) ||
         tn_launch_was_interrupted() || get_time_ms() >= self->deadline_ms;
}

/* Returns false if the time came first. */
static bool wait_until_over(Local *self, uint64_t until_ms) {
  pthread_mutex_lock(&self->base.streams.lock);
  while (!is_over(self) && get_time_ms() < until_ms)
    tn_streams_wait(&self->base.streams, LOOK_INTERVAL_MS);
  bool over = is_over(self);
  pthread_mutex_unlock(&self->base.streams.lock);
  return over;
}

/* A process opens its control pipe a moment after it has connected. */
static void await_control_pipe(TnTarget *target) {
  while (target->control_pipe[0] == '\0' && tn_target_describe(target->pid, target) &&
         target->control_pipe[0] == '\0' && target->is_newborn)
    usleep(CONTROL_POLL_MS * 1000);
}

static TnTarget *list_targets(Local *self, size_t *count) {
  TnTarget *targets = tn_streams_list(&self->base.streams, count);
  for (size_t index = 0; index < *count && self->base.launched; index++)
    await_control_pipe(&targets[index]);
  return targets;
}

static void stop_streams(Local *self) {
  size_t count;
  TnTarget *targets = list_targets(self, &count);
  self->base.was_stopped = count > 0;
  for (const TnTarget *target = targets; target < targets + count; target++) {
    TnFailure failure;
    bool stopped = self->attachment.uses_events
                       ? tn_diagnostics_stop_events(target, self->attachment.event_session,
                                                    TN_CHANNEL_NONE, &failure)
                       : tn_control_send(target, TN_CONTROL_STOP, NULL, TN_CHANNEL_NONE, &failure);
    if (!stopped)
      tn_streams_cut(&self->base.streams, target->pid);
  }
  free(targets);
}

static void stop(TnCollector *base) {
  Local *self = (Local *)base;
  pthread_mutex_lock(&self->base.streams.lock);
  self->stopping = true;
  pthread_cond_broadcast(&self->base.streams.changed);
  pthread_mutex_unlock(&self->base.streams.lock);
}

static bool wait_for_end(TnCollector *base, TnFailure *failure) {
  Local *self = (Local *)base;
  TnSnapshotTaken taken;
  tn_target_sweep(&base->attached); /* Now, while nobody waits for us. */
  while (self->dump_interval_ms != 0 &&
         !wait_until_over(self, get_time_ms() + self->dump_interval_ms))
    tn_collector_take_snapshot(&self->base, &self->attachment.target, &taken, TN_CHANNEL_NONE,
                               failure);
  wait_until_over(self, UINT64_MAX);
  tn_collector_stop(&self->base);
  if (self->base.launched)
    stop_listening(self);
  stop_streams(self);
  tn_streams_join(&self->base.streams);
  base->attached_exited =
      !base->launched && !base->was_stopped && tn_target_is_ending(&base->attached);
  TnExit exit;
  bool exited = tn_collector_get_exit(&self->base, false, &exit);
  if (!exited || exit.status != 0)
    tn_target_sweep(&base->attached);
  if (self->base.streams.total > 0)
    return true;
  if (!exited || exit.signal != 0)
    return tn_failure_set(failure, TN_FAILURE_NOT_DOTNET,
                          _("Nothing was recorded: no .NET runtime had started yet"));
  return tn_failure_set(
      failure, TN_FAILURE_NOT_DOTNET,
      _("Nothing was recorded: %s started no .NET runtime that takes a profiler; it "
        "may not be .NET, or be Native AOT"),
      self->program);
}

static void terminate(TnCollector *base, bool force) {
  Local *self = (Local *)base;
  pthread_mutex_lock(&self->base.streams.lock);
  if (self->base.launched && !self->base.exited)
    tn_launch_terminate(self->base.pid, force);
  pthread_mutex_unlock(&self->base.streams.lock);
}

/* Fails if no process is being recorded. */
static TnTarget *wait_for_targets(Local *self, size_t *count, TnFailure *failure) {
  uint64_t until_ms = get_time_ms() + CONNECT_WAIT_MS;
  pthread_mutex_lock(&self->base.streams.lock);
  while (self->base.streams.total == 0 && !is_over(self) && get_time_ms() < until_ms)
    tn_streams_wait(&self->base.streams, LOOK_INTERVAL_MS);
  pthread_mutex_unlock(&self->base.streams.lock);
  TnTarget *targets = list_targets(self, count);
  if (*count > 0)
    return targets;
  free(targets);
  if (!self->base.launched && tn_target_is_ending(&self->attachment.target))
    tn_target_fail(&self->attachment.target, 0, failure);
  else
    tn_failure_set(failure, TN_FAILURE_NOT_RECORDING, _("No .NET process is being recorded now"));
  return NULL;
}

static bool choose(TnCollector *base, uint32_t pid, TnTarget *target, TnFailure *failure) {
  Local *self = (Local *)base;
  size_t count;
  TnTarget *targets = wait_for_targets(self, &count, failure);
  if (targets == NULL)
    return false;
  size_t index = 0;
  while (index + 1 < count &&
         (pid != 0 ? targets[index].pid != pid : tn_program_is_build_tool(targets[index].name)))
    index++;
  *target = targets[index];
  free(targets);
  return pid == 0 || target->pid == pid ||
         tn_failure_set(failure, TN_FAILURE_NOT_RECORDING,
                        _("Process %u is no longer being recorded"), pid);
}

static bool get_status(TnCollector *base, const TnTarget *target, TnTargetStatus *status,
                       TnChannel cancel, TnFailure *failure) {
  Local *self = (Local *)base;
  if (!self->attachment.uses_events)
    return tn_control_get_status(target, status, cancel, failure);
  TnTarget now;
  if (!tn_target_find(target->pid, &now, failure) ||
      !tn_control_get_status(&now, status, cancel, failure))
    return false;
  status->recording = true;
  status->snapshots = self->dumps;
  return true;
}

static bool take_snapshot(TnCollector *base, const TnTarget *target, TnSnapshotTaken *taken,
                          TnChannel cancel, TnFailure *failure) {
  Local *self = (Local *)base;
  if (!self->attachment.uses_events)
    return tn_control_take_snapshot(target, taken, cancel, failure);
  uint64_t start_ms = get_time_ms();
  if (!tn_attachment_dump_heap(&self->attachment, cancel, failure))
    return false;
  *taken = (TnSnapshotTaken){.number = ++self->dumps,
                             .pause_ns = (get_time_ms() + 1 - start_ms) * TN_NS_PER_MS};
  return true;
}

static bool send_to_all(TnCollector *base, const char *command, const char *text, TnChannel cancel,
                        TnFailure *failure) {
  Local *self = (Local *)base;
  if (self->attachment.uses_events)
    return tn_failure_set(failure, TN_FAILURE_UNSUPPORTED,
                          _("A recording through EventPipe cannot be paused or marked"));
  size_t count;
  TnTarget *targets = wait_for_targets(self, &count, failure);
  bool sent = false;
  for (size_t index = 0; index < count; index++)
    sent |= tn_control_send(&targets[index], command, text, cancel, failure);
  free(targets);
  return sent;
}

static const TnCollectorOps OPS = {release, wait_for_end, stop,          terminate,
                                   choose,  get_status,   take_snapshot, send_to_all};

TnCollector *tn_collector_start_locally(const TnRecordOptions *options, TnStreamReader read,
                                        void *data, TnChannel cancel, TnFailure *failure) {
  Local *self = calloc(1, sizeof *self);
  if (self == NULL) {
    tn_failure_set(failure, TN_FAILURE_OTHER, _("Out of memory"));
    return NULL;
  }
  self->base.ops = &OPS;
  self->references = 1;
  tn_streams_init(&self->base.streams, read, data);
  if (!(options->verb == TN_VERB_RUN ? launch(self, options, failure)
                                     : attach(self, options, cancel, failure))) {
    tn_target_sweep(&self->attachment.target);
    tn_collector_free(&self->base);
    return NULL;
  }
  self->deadline_ms = options->duration_ms != 0 ? get_time_ms() + options->duration_ms : UINT64_MAX;
  return &self->base;
}
