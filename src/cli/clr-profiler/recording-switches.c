/* -p, -attach, -dumpheap and -detach, as Tenure's own commands. The "log" that they write is a
 * .tenure file under the name that the script expects, which every report reads. */

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/wait.h>

#include "cli/clr-profiler/actions.h"
#include "cli/command.h"
#include "readers/import.h"
#include "readers/reader.h"
#include "session/session.h"
#include "store/store-file.h"

#define MIN_TIMEOUT_MS 3000
#define DEFAULT_TIMEOUT_MS 30000
#define POLL_US 10000

extern const TnReader tn_reader_clr_log;

gboolean tn_action_is_recording(const char *path) {
  g_autoptr(GMappedFile) file =
      g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
  gsize length = file != NULL ? MIN(g_mapped_file_get_length(file), TN_READER_HEAD_BYTES) : 0;
  return length > 0 &&
         (tn_input_is_store(path) ||
          tn_reader_clr_log.recognize((const guint8 *)g_mapped_file_get_contents(file), length));
}

static int run_command(char **arguments, GError **error) {
  return tn_command_find(arguments[0])->run(g_strv_length(arguments), arguments, error);
}

static char *dup_log_name(const TnSwitches *switches) {
  if (switches->values[TN_SWITCH_OUTPUT] != NULL)
    return g_strdup(switches->values[TN_SWITCH_OUTPUT]);
  char **program = switches->command;
  g_autofree char *name = g_path_get_basename(program[0]);
  if (strcmp(name, "dotnet") == 0 && program[1] != NULL && g_str_has_suffix(program[1], ".dll")) {
    g_free(name);
    name = g_path_get_basename(program[1]);
  }
  if (g_str_has_suffix(name, ".dll") || g_str_has_suffix(name, ".exe"))
    *strrchr(name, '.') = '\0';
  return g_strconcat(name, ".log", NULL);
}

int tn_action_run(const TnSwitches *switches, GError **error) {
  const char *const *values = switches->values;
  g_autofree char *log = dup_log_name(switches);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add_many(builder, "run", "-o", log, NULL);
  /* A script writes the same log at each run. No other kind of file is replaced. */
  if (tn_action_is_recording(log))
    g_strv_builder_add(builder, "--force");
  if (values[TN_SWITCH_NO_ALLOCATIONS] != NULL)
    g_strv_builder_add_many(builder, "--allocations", "off", NULL);

  if (values[TN_SWITCH_NO_CALLS] == NULL)
    g_strv_builder_add(builder, "--calls");
  if (values[TN_SWITCH_PAUSED] != NULL)
    g_strv_builder_add(builder, "--paused");
  g_strv_builder_add(builder, "--");
  if (g_str_has_suffix(switches->command[0], ".dll"))
    g_strv_builder_add(builder, "dotnet");
  g_strv_builder_addv(builder, (const char **)switches->command);
  g_auto(GStrv) arguments = g_strv_builder_end(builder);
  return run_command(arguments, error);
}

/* The process that -attach leaves behind holds a lock on this file until its log is complete. */
static char *dup_lock_path(const char *pid) {
  g_autofree char *name = g_strdup_printf("tenure-attach-%ld.lock", strtol(pid, NULL, 10));
  return g_build_filename(g_get_user_runtime_dir(), name, NULL);
}

/* Closes `report` once the log can be read, or first writes the cause of failure to it. */
G_NORETURN static void record_in_background(const TnRecordOptions *options, const char *pid,
                                            int report) {
  setsid();
  int nothing = open("/dev/null", O_RDWR);
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
    dup2(nothing, stream);
  g_autoptr(GError) error = NULL;
  TnSession *session = tn_session_start(options, 0, tn_command_get_interrupt(), &error);
  if (session == NULL)
    _exit(dprintf(report, "%s", error->message) < 0);
  g_autofree char *lock_path = dup_lock_path(pid);
  flock(open(lock_path, O_RDWR | O_CREAT | O_NOFOLLOW, 0600), LOCK_EX);
  for (int waited_us = 0; tn_session_get_revision(session) == 0 && waited_us < G_USEC_PER_SEC;
       waited_us += POLL_US)
    g_usleep(POLL_US);
  dprintf(report, "\n");
  close(report);
  gboolean done = tn_session_wait(session, NULL);
  tn_session_unref(session);
  g_unlink(lock_path);
  _exit(!done);
}

static gboolean await_attachment(pid_t recorder, int report, int timeout_ms, GError **error) {
  char message[1024] = "";
  if (poll(&(struct pollfd){report, POLLIN}, 1, timeout_ms) <= 0) {
    kill(recorder, SIGTERM);
    return tn_fail(error, TN_ERROR_FAILED, _("the process did not answer in %d ms"), timeout_ms);
  }
  if (read(report, message, sizeof message - 1) <= 0)
    return tn_fail(error, TN_ERROR_FAILED, _("the recorder ended before it had attached"));
  return message[0] == '\n' || tn_fail(error, TN_ERROR_FAILED, "%s", message);
}

static gboolean start_recorder(const TnRecordOptions *options, const char *pid, int timeout_ms,
                               GError **error) {
  int ends[2];
  if (!g_unix_open_pipe(ends, FD_CLOEXEC, error))
    return FALSE;
  g_mkdir_with_parents(g_get_user_runtime_dir(), 0700);
  pid_t recorder = fork();
  if (recorder == 0)
    record_in_background(options, pid, ends[1]);
  if (recorder < 0)
    return tn_fail(error, TN_ERROR_FAILED, _("cannot start a recorder: %s"), g_strerror(errno));
  close(ends[1]);
  gboolean attached = await_attachment(recorder, ends[0], timeout_ms, error);
  close(ends[0]);
  if (!attached)
    waitpid(recorder, NULL, 0); /* It removes its log. */
  return attached;
}

/* Reports may read the log while it is written, so an earlier one must not stay in its place. */
static gboolean set_earlier_log_aside(const TnRecordOptions *options, const char *aside,
                                      GError **error) {
  TnTarget target;
  TnTargetStatus status;
  TnFailure failure;
  if (!tn_target_find(options->pid, &target, &failure) ||
      !tn_control_get_status(&target, &status, TN_CHANNEL_NONE, &failure))
    return tn_session_fail(error, &failure);
  if (!status.recording && tn_action_is_recording(options->output) &&
      !tn_draft_is_being_written(options->output)) {
    tn_store_file_settle(options->output);
    g_rename(options->output, aside);
  }
  return TRUE;
}

int tn_action_attach(const TnSwitches *switches, GError **error) {
  const char *pid = switches->values[TN_SWITCH_ATTACH],
             *timeout = switches->values[TN_SWITCH_TIMES];
  guint64 timeout_ms = DEFAULT_TIMEOUT_MS;
  if (timeout != NULL && !g_ascii_string_to_unsigned(timeout, 10, 0, G_MAXINT, &timeout_ms, NULL))
    return tn_fail(error, TN_ERROR_USAGE, _("with -attach, -t takes milliseconds"));
  g_autofree char *log = switches->values[TN_SWITCH_OUTPUT] != NULL
                             ? dup_log_name(switches)
                             : g_strdup_printf("pipe_%s.log", pid);
  char *arguments[] = {"attach", (char *)pid, "-o", log, "--allocations", "off", NULL};
  g_autofree char *aside = g_strdup_printf("%s.earlier-%d", log, (int)getpid());
  TnRecordOptions options;
  if (!tn_session_parse_options(&options, arguments, error) ||
      !set_earlier_log_aside(&options, aside, error))
    return TN_EXIT_FAILED;
  if (!start_recorder(&options, pid, MAX(timeout_ms, MIN_TIMEOUT_MS), error)) {
    g_rename(aside, log);
    return TN_EXIT_FAILED;
  }
  g_unlink(aside);
  return TN_EXIT_DONE;
}

int tn_action_dump_heap(const TnSwitches *switches, GError **error) {
  return run_command((char *[]){"snapshot", (char *)switches->values[TN_SWITCH_DUMP_HEAP], NULL},
                     error);
}

int tn_action_detach(const TnSwitches *switches, GError **error) {
  const char *pid = switches->values[TN_SWITCH_DETACH];
  g_autofree char *lock_path = dup_lock_path(pid);
  int lock = open(lock_path, O_RDONLY | O_CLOEXEC);
  int status = run_command((char *[]){"control", (char *)pid, "stop", NULL}, error);
  if (lock >= 0 && status == TN_EXIT_DONE)
    flock(lock, LOCK_SH);
  if (lock >= 0)
    close(lock);
  return status;
}
