#include "readers/call-trace.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "system/descriptor.h"
#include "util/output-file.h"

struct TnCallTrace {
  GMutex lock;
  int stream;
  GPid monitor; /* 0 for a file, and once it has ended */
  char *name;
  TnOutputFile *file; /* which owns `stream`, or NULL */
  gboolean is_used;
  int write_error;
  GError *monitor_error;
};

static gboolean open_file(TnCallTrace *self, gboolean force, GError **error) {
  GStatBuf status;
  gboolean is_stream = g_stat(self->name, &status) == 0 && !S_ISREG(status.st_mode);
  self->file = tn_output_file_new(
      self->name, TN_DRAFT_LIVE | TN_DRAFT_STREAM | (force || is_stream ? TN_DRAFT_REPLACE : 0),
      error);
  self->stream = self->file != NULL ? self->file->file : -1;
  return self->file != NULL;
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
  if (self->file != NULL) {
    self->file->keep |= self->is_used;
    self->stream = -1;
  }
  g_clear_pointer(&self->file, tn_output_file_free);
  tn_call_trace_finish(self);
  g_clear_error(&self->monitor_error);
  g_free(self->name);
  g_mutex_clear(&self->lock);
  g_free(self);
}

/* SIGPIPE is held back and not ignored, because a program that we launch would inherit that. */
gboolean tn_call_trace_write(TnCallTrace *self, const char *lines, gsize length) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->lock);
  self->is_used = TRUE;
  sigset_t broken_pipe;
  sigset_t before;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
  if (self->write_error == 0 && !tn_write_all(self->stream, lines, length))
    self->write_error = errno;
  if (self->write_error == EPIPE)
    sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return self->write_error == 0;
}

void tn_call_trace_finish(TnCallTrace *self) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->lock);
  if (self->file != NULL) {
    self->file->keep |= self->is_used;
    if (self->write_error == 0 && !tn_draft_commit(self->file, NULL))
      self->write_error = errno;
    g_clear_pointer(&self->file, tn_output_file_free);
  } else if (self->stream >= 0) {
    close(self->stream);
  }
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
