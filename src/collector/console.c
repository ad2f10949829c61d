#include "collector/console.h"

#include "collector/host.h"
#include "collector/listing.h"
#include "journal/control.h"
#include "system/text.h"
#include "system/words.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { STATUS_DONE, STATUS_FAILED, STATUS_USAGE };

void tn_console_say(const char *program, const char *format, ...) {
  char line[2 * TN_PATH_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  tn_text_flatten(line);
  fprintf(stderr, "%s: %s\n", program, line);
}

int tn_console_fail(const char *program, const TnFailure *failure) {
  if (failure->message[0] != '\0')
    tn_console_say(program, "%s", failure->message);
  return failure->cause == TN_FAILURE_USAGE ? STATUS_USAGE : STATUS_FAILED;
}

static int run(const TnConsole *self, const TnRecordOptions *options) {
  TnFailure failure;
  tn_launch_forward_signals();
  TnCollector *collector = self->start(self->data, options, &failure);
  if (collector == NULL)
    return tn_console_fail(self->program, &failure);
  int status = self->finish(self->data, true, &failure) ? STATUS_DONE
                                                        : tn_console_fail(self->program, &failure);
  if (status == STATUS_DONE && tn_collector_has_refused(collector, &failure))
    tn_console_say(self->program, "%s", failure.message);
  TnExit exit;
  if (!tn_collector_get_exit(collector, true, &exit) && tn_collector_is_lost(collector, &failure))
    return tn_console_fail(self->program, &failure);
  return exit.status != 0 ? exit.status : status;
}

static TnCollector *start_attached(const TnConsole *self, const TnRecordOptions *options,
                                   TnFailure *failure) {
  TnCollector *collector = self->start(self->data, options, failure);
  char fallback[TN_SENTENCE_SIZE];
  if (collector != NULL && tn_collector_explain_fallback(collector, fallback))
    tn_console_say(self->program, "%s", fallback);
  return collector;
}

static bool attach(const TnConsole *self, const TnRecordOptions *options, TnFailure *failure) {
  TnCollector *collector = start_attached(self, options, failure);
  if (collector == NULL)
    return false;
  const TnTarget *target = tn_collector_get_attached(collector);
  tn_console_say(self->program, _("Recording process %u (%s); press Ctrl+C to stop"), target->pid,
                 target->name);
  bool finished = self->finish(self->data, true, failure);
  if (tn_collector_is_lost(collector, failure))
    return false;
  if (finished && !tn_collector_was_stopped(collector))
    tn_console_say(self->program,
                   tn_collector_saw_attached_exit(collector)
                       ? _("Process %u (%s) exited, which ended the recording")
                       : _("Process %u (%s) stopped recording, and runs on"),
                   target->pid, target->name);
  return finished;
}

static void announce_snapshot(const TnConsole *self, const TnTarget *target,
                              const TnTargetStatus *status) {
  char size[TN_QUANTITY_SIZE];
  char pause[TN_QUANTITY_SIZE];
  bool known = status->heap_bytes != 0;
  tn_console_say(self->program,
                 known
                     ? _("Process %u (%s) has a heap of about %s; expect a pause of up to %s")
                     : _("Process %u (%s) has a heap of less than %s; expect a pause of up to %s"),
                 target->pid, target->name,
                 tn_text_format_bytes(known ? status->heap_bytes : status->resident_bytes, size),
                 tn_text_format_duration(status->expected_pause_ns, pause));
}

static void describe_snapshot(const TnConsole *self, const TnSnapshotTaken *taken, bool joined) {
  char objects[TN_COUNT_SIZE];
  char pause[TN_QUANTITY_SIZE];
  tn_text_format_duration(taken->pause_ns, pause);
  if (taken->objects == 0)
    tn_console_say(self->program, _("Took snapshot %u, with a pause of at most %s"), taken->number,
                   pause);
  else
    tn_console_say(
        self->program,
        joined ? _("Took snapshot %u of the recording under way: %s objects, with a pause of %s")
               : _("Took snapshot %u: %s objects, with a pause of %s"),
        taken->number, tn_text_format_count(taken->objects, objects), pause);
}

static bool snapshot_to_new_file(const TnConsole *self, const TnRecordOptions *options,
                                 TnFailure *failure) {
  TnCollector *collector = start_attached(self, options, failure);
  if (collector == NULL)
    return false;
  const TnTarget *target = tn_collector_get_attached(collector);
  TnTargetStatus status;
  TnSnapshotTaken taken;
  bool done = tn_collector_get_status(collector, target, &status, self->cancel, failure);
  if (done)
    announce_snapshot(self, target, &status);
  done = done && tn_collector_take_snapshot(collector, target, &taken, self->cancel, failure);
  if (done)
    describe_snapshot(self, &taken, false);
  tn_collector_stop(collector);
  TnFailure later;
  return self->finish(self->data, done, done ? failure : &later) && done;
}

static bool snapshot(const TnConsole *self, const TnRecordOptions *options, TnFailure *failure) {
  TnHost *host = tn_host_of(options);
  TnTarget target;
  TnTargetStatus status;
  if (options->output != NULL || options->event_pipe ||
      !host->find(host, options->pid, &target, self->cancel, NULL))
    return snapshot_to_new_file(self, options, failure);
  if (!host->get_status(host, &target, &status, self->cancel, failure))
    return false;
  if (!status.recording)
    return snapshot_to_new_file(self, options, failure);
  if (options->settings.string_values)
    return tn_failure_set(failure, TN_FAILURE_USAGE,
                          _("Process %u is being recorded, and that recording decides on "
                            "--string-values"),
                          target.pid);
  TnSnapshotTaken taken;
  announce_snapshot(self, &target, &status);
  if (!host->take_snapshot(host, &target, &taken, self->cancel, failure))
    return false;
  describe_snapshot(self, &taken, true);
  return true;
}

static bool control(const TnConsole *self, const TnRecordOptions *options, TnFailure *failure) {
  TnHost *host = tn_host_of(options);
  TnTarget target;
  if (!host->find(host, options->pid, &target, self->cancel, failure))
    return false;
  if (strcmp(options->action, TN_CONTROL_STATUS) == 0) {
    TnTargetStatus status;
    if (!host->get_status(host, &target, &status, self->cancel, failure))
      return false;
    tn_listing_print_status(&status);
    return true;
  }
  char text[TN_CONTROL_LINE_SIZE] = "";
  for (char *const *word = options->words; *word != NULL; word++)
    snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s",
             word == options->words ? "" : " ", *word);
  return host->send(host, &target, options->action, *options->words != NULL ? text : NULL,
                    self->cancel, failure);
}

static bool list(const TnConsole *self, const TnRecordOptions *options, TnFailure *failure) {
  TnHost *host = tn_host_of(options);
  TnTarget *targets;
  size_t count;
  if (!host->list(host, &targets, &count, self->cancel, failure))
    return false;
  tn_listing_print_targets(targets, count, options->format);
  free(targets);
  return true;
}

static bool carry_out(const TnConsole *self, const TnRecordOptions *options, TnFailure *failure) {
  switch (options->verb) {
  case TN_VERB_ATTACH:
    return attach(self, options, failure);
  case TN_VERB_SNAPSHOT:
    return snapshot(self, options, failure);
  case TN_VERB_CONTROL:
    return control(self, options, failure);
  case TN_VERB_ENV:
    return tn_listing_print_variables(options, failure);
  default:
    return list(self, options, failure);
  }
}

int tn_console_run(const TnConsole *self, const TnRecordOptions *options) {
  TnFailure failure;
  if (options->help)
    tn_record_options_print_help(options->verb, self->program, stdout);
  else if (options->verb == TN_VERB_RUN)
    return run(self, options);
  else if (!carry_out(self, options, &failure))
    return tn_console_fail(self->program, &failure);
  if (fflush(stdout) == 0)
    return STATUS_DONE;
  tn_console_say(self->program, _("Cannot write to standard output: %s"), strerror(errno));
  return STATUS_FAILED;
}
