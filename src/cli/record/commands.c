/* run, attach, snapshot, control, ps and env: the collector's console, writing to a store. */
#include <glib/gi18n.h>
#include <unistd.h>

#include "cli/command.h"
#include "collector/console.h"
#include "session/flatpak.h"
#include "session/remote.h"
#include "session/session.h"

static const char PROGRAM[] = "tenure";

typedef struct {
  TnRecordOptions options;
  TnSession *session;
} Recorder;

static bool fail_with(TnFailure *failure, const GError *error) {
  return tn_failure_set(failure, TN_FAILURE_OTHER, "%s", error->message);
}

static TnCollector *start(void *data, const TnRecordOptions *options, TnFailure *failure) {
  Recorder *self = data;
  g_autoptr(GError) error = NULL;
  GCancellable *interrupt = options->verb != TN_VERB_RUN ? tn_command_get_interrupt() : NULL;
  self->session = tn_session_start(
      options,
      TN_SESSION_UNWATCHED | (options->verb == TN_VERB_RUN ? TN_SESSION_PRINT_FAILURES : 0),
      interrupt, &error);
  if (self->session != NULL)
    return tn_session_get_collector(self->session);
  fail_with(failure, error);
  return NULL;
}

static void say_what_was_written(const char *path, const TnOutline *outline) {
  g_autofree char *quoted =
      strpbrk(path, " '\"$&;()*?") != NULL ? g_shell_quote(path) : g_strdup(path);
  if (outline->losses[0] != NULL)
    tn_console_say(PROGRAM, _("The recording is incomplete: %s"), outline->losses[0]);
  if (outline->n_processes == 1)
    tn_console_say(PROGRAM, _("Wrote %s; open it with: tenure %s"), path, quoted);
  else
    tn_console_say(PROGRAM,
                   _("Wrote %s, with %u processes; reports cover %s (%ld) unless given --pid; open "
                     "it with: tenure %s"),
                   path, outline->n_processes, outline->process.name, (long)outline->process.pid,
                   quoted);
}

static void say_what_was_saved(TnSession *session) {
  g_autoptr(TnRecording) part = tn_session_open_recording(session, TN_UNKNOWN, NULL);
  if (part != NULL)
    tn_console_say(PROGRAM, _("What was recorded before the failure is in %s"),
                   tn_recording_get_path(part));
}

static bool finish(void *data, bool keep, TnFailure *failure) {
  Recorder *self = data;
  if (!keep)
    return false; /* The last reference to the session discards it. */
  g_autoptr(GError) error = NULL;
  g_autoptr(TnRecording) recording =
      tn_session_wait(self->session, &error)
          ? tn_session_open_recording(self->session, TN_UNKNOWN, &error)
          : NULL;
  if (recording == NULL) {
    g_auto(GStrv) warnings = tn_session_dup_warnings(self->session);
    if (self->options.verb == TN_VERB_RUN &&
        g_strv_contains((const char **)warnings, error->message))
      error->message[0] = '\0'; /* It was printed as it happened. */
    say_what_was_saved(self->session);
    return fail_with(failure, error);
  }
  const TnOutline *outline = tn_recording_get_outline(recording);
  const char *path = tn_session_get_path(self->session);
  if (self->options.verb == TN_VERB_SNAPSHOT &&
      (outline->n_snapshots == 0 || !outline->snapshots[0].complete))
    return tn_failure_set(failure, TN_FAILURE_OTHER,
                          _("Process %u exited or lost data before the snapshot was whole; %s has "
                            "what arrived"),
                          self->options.pid, path);
  g_auto(GStrv) call_warnings = tn_session_dup_call_warnings(self->session);
  for (char **warning = call_warnings; *warning != NULL; warning++)
    tn_console_say(PROGRAM, "%s", *warning);
  say_what_was_written(path, outline);
  if (self->options.verb != TN_VERB_RUN && self->options.output == NULL && !isatty(STDOUT_FILENO))
    puts(path);
  return true;
}

static int run_command(int argc, char **argv, GError **error) {
  Recorder self = {0};
  if (!tn_session_parse_options(&self.options, argv, error))
    return TN_EXIT_USAGE;
  if (self.options.gui && !self.options.help) {
    tn_command_exec_gui(argv, error);
    return TN_EXIT_FAILED;
  }
  if (self.options.verb == TN_VERB_ENV && tn_flatpak_is_around()) {
    tn_flatpak_exec_collector(argv, error); /* The paths must be the host's. */
    return TN_EXIT_FAILED;
  }
  gboolean is_remote = !self.options.help && (self.options.via != NULL || tn_flatpak_is_around());
  g_autoptr(TnHost) host =
      is_remote ? tn_host_connect(self.options.via, tn_command_get_interrupt(), error) : NULL;
  if (is_remote && host == NULL)
    return TN_EXIT_FAILED;
  self.options.host = host;
  TnConsole console = {PROGRAM, TN_CHANNEL_NONE, &self, start, finish};
  if (self.options.verb == TN_VERB_SNAPSHOT || self.options.verb == TN_VERB_ATTACH || is_remote)
    console.cancel = tn_launch_catch_interrupts();
  int status = tn_console_run(&console, &self.options);
  g_clear_pointer(&self.session, tn_session_unref);
  return status;
}

const TnCommand tn_command_run = {"run", TN_SYNOPSIS_RUN, N_("Run a program and record it"), NULL,
                                  run_command};
const TnCommand tn_command_attach = {"attach", TN_SYNOPSIS_ATTACH, N_("Record a running process"),
                                     NULL, run_command};
const TnCommand tn_command_snapshot = {
    "snapshot", TN_SYNOPSIS_SNAPSHOT, N_("Take a snapshot of a process's heap"), NULL, run_command};
const TnCommand tn_command_control = {"control", TN_SYNOPSIS_CONTROL,
                                      N_("Steer the recording of a process"), NULL, run_command};
const TnCommand tn_command_ps = {"ps", TN_SYNOPSIS_PS, N_("List the .NET processes"), NULL,
                                 run_command};
const TnCommand tn_command_env = {"env", TN_SYNOPSIS_ENV,
                                  N_("Print the variables that make a service record itself"), NULL,
                                  run_command};
