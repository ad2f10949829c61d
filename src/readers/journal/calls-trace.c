#include "readers/journal/calls-trace.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "store/error.h"

struct TnCallTrace {
  GMutex lock;
  int stream;
  GPid monitor; /* 0 for a file, and once it has ended */
  char *name;
  gboolean is_unused_file;   /* made here, and still empty */
  gboolean has_old_contents; /* which stay until there is something in their place */
  int write_error;
  GError *monitor_error;
};

static gboolean open_file(TnCallTrace *self, gboolean force, GError **error) {
  GStatBuf status;
  gboolean exists = g_stat(self->name, &status) == 0;
  self->has_old_contents = exists && force && S_ISREG(status.st_mode);
  int how = exists && (force || !S_ISREG(status.st_mode)) ? 0 : O_CREAT | O_EXCL;
  self->stream = g_open(self->name, O_WRONLY | O_CLOEXEC | how, S_IRUSR | S_IWUSR);
  self->is_unused_file = self->stream >= 0 && !exists;
  if (self->stream < 0 && errno == EEXIST)
    return tn_fail(error, TN_ERROR_FAILED, _("%s exists; give --force to replace it"), self->name);
  return self->stream >= 0 ||
         tn_fail(error, TN_ERROR_FAILED, _("Cannot write %s: %s"), self->name, g_strerror(errno));
}

static gboolean start_monitor(TnCallTrace *self, GError **error) {
  char *arguments[] = {"/bin/sh", "-c", self->name, NULL};
  return g_spawn_async_with_pipes(NULL, arguments, NULL,
                                  G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, NULL, NULL,
                                  &self->monitor, &self->stream, NULL, NULL, error);
}

TnCallTrace *tn_call_trace_new(const char *path, const char *command, gboolean force,
                               GError **error) {
  TnCallTrace *self = g_new0(TnCallTrace, 1);
  g_mutex_init(&self->lock);
  self->stream = -1;
  self->name = g_strdup(command != NULL ? command : path);
  if (!(command != NULL ? start_monitor(self, error) : open_file(self, force, error)))
    g_clear_pointer(&self, tn_call_trace_free);
  return self;
}

void tn_call_trace_free(TnCallTrace *self) {
  if (self->is_unused_file && self->stream >= 0)
    g_unlink(self->name);
  self->has_old_contents = FALSE;
  tn_call_trace_finish(self);
  g_clear_error(&self->monitor_error);
  g_free(self->name);
  g_mutex_clear(&self->lock);
  g_free(self);
}

static void drop_old_contents(TnCallTrace *self) {
  if (self->has_old_contents && ftruncate(self->stream, 0) != 0)
    self->write_error = errno;
  self->has_old_contents = FALSE;
}

/* SIGPIPE is held back and not ignored, because a program that we launch would inherit that. */
gboolean tn_call_trace_write(TnCallTrace *self, const char *lines, gsize length) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->lock);
  self->is_unused_file = FALSE;
  drop_old_contents(self);
  sigset_t broken_pipe;
  sigset_t before;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
  for (gsize done = 0; done < length && self->write_error == 0;) {
    gssize count = write(self->stream, lines + done, length - done);
    if (count >= 0)
      done += count;
    else if (errno != EINTR)
      self->write_error = errno;
  }
  if (self->write_error == EPIPE)
    sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return self->write_error == 0;
}

void tn_call_trace_finish(TnCallTrace *self) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->lock);
  drop_old_contents(self);
  if (self->stream >= 0 && close(self->stream) != 0 && self->write_error == 0)
    self->write_error = errno;
  self->stream = -1;
  int status = 0;
  if (self->monitor != 0 && TEMP_FAILURE_RETRY(waitpid(self->monitor, &status, 0)) > 0)
    g_spawn_check_wait_status(status, &self->monitor_error);
  self->monitor = 0;
}

void tn_call_trace_explain(TnCallTrace *self, GStrvBuilder *sentences) {
  if (self->write_error != 0) {
    g_autofree char *sentence =
        g_strdup_printf(_("“%s” stopped taking traced calls (%s), so its trace is incomplete. "
                          "Counts and times were recorded as usual."),
                        self->name, g_strerror(self->write_error));
    g_strv_builder_add(sentences, sentence);
  }
  if (self->monitor_error != NULL) {
    g_autofree char *sentence =
        g_strdup_printf(_("The monitor “%s” failed: %s"), self->name, self->monitor_error->message);
    g_strv_builder_add(sentences, sentence);
  }
}
