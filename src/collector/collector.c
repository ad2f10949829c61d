#include "collector/collector-private.h"
#include "collector/host.h"
#include "system/words.h"

TnCollector *tn_collector_start(const TnRecordOptions *options, TnStreamReader read, void *data,
                                TnChannel cancel, TnFailure *failure) {
  return tn_host_of(options)->start(options, read, data, cancel, failure);
}

void tn_collector_free(TnCollector *self) {
  if (self != NULL)
    self->ops->free(self);
}

bool tn_collector_wait(TnCollector *self, TnFailure *failure) {
  if (self->ops->wait(self, failure))
    return true;
  tn_collector_has_refused(self, failure);
  return false;
}

bool tn_collector_has_refused(TnCollector *self, TnFailure *why) {
  pthread_mutex_lock(&self->streams.lock);
  uint32_t pid = self->streams.refused_pid;
  pthread_mutex_unlock(&self->streams.lock);
  if (pid != 0)
    tn_failure_set(why, TN_FAILURE_OTHER, _("Cannot start a thread, so process %u is not recorded"),
                   pid);
  return pid != 0;
}

void tn_collector_stop(TnCollector *self) {
  self->ops->stop(self);
}

uint32_t tn_collector_get_pid(const TnCollector *self) {
  return self->pid;
}

const TnTarget *tn_collector_get_attached(const TnCollector *self) {
  return self->launched ? NULL : &self->attached;
}

bool tn_collector_was_stopped(const TnCollector *self) {
  return self->was_stopped;
}

bool tn_collector_saw_attached_exit(const TnCollector *self) {
  return self->attached_exited;
}

bool tn_collector_is_lost(TnCollector *self, TnFailure *why) {
  pthread_mutex_lock(&self->streams.lock);
  bool lost = self->lost;
  if (lost && why != NULL)
    *why = self->loss;
  pthread_mutex_unlock(&self->streams.lock);
  return lost;
}

bool tn_collector_is_delayed(const TnCollector *self) {
  return self->is_delayed;
}

bool tn_collector_explain_fallback(const TnCollector *self, char out[TN_SENTENCE_SIZE]) {
  snprintf(
      out, TN_SENTENCE_SIZE,
      self->is_delayed
          ? _("Reading process %u through EventPipe, because %s; snapshots will take memory in it, "
              "and data will show only when the recording ends")
          : _("Reading process %u through EventPipe, because %s; snapshots will take memory in it"),
      self->pid, self->why_events);
  return self->why_events[0] != '\0';
}

void tn_collector_terminate(TnCollector *self, bool force) {
  self->ops->terminate(self, force);
}

bool tn_collector_get_exit(TnCollector *self, bool wait, TnExit *exit) {
  pthread_mutex_lock(&self->streams.lock);
  while (wait && self->launched && !self->exited && !self->lost)
    pthread_cond_wait(&self->streams.changed, &self->streams.lock);
  bool exited = self->exited;
  *exit = self->exit;
  pthread_mutex_unlock(&self->streams.lock);
  return exited;
}

bool tn_collector_choose(TnCollector *self, uint32_t pid, TnTarget *target, TnFailure *failure) {
  return self->ops->choose(self, pid, target, failure);
}

bool tn_collector_get_status(TnCollector *self, const TnTarget *target, TnTargetStatus *status,
                             TnChannel cancel, TnFailure *failure) {
  return self->ops->get_status(self, target, status, cancel, failure);
}

bool tn_collector_take_snapshot(TnCollector *self, const TnTarget *target, TnSnapshotTaken *taken,
                                TnChannel cancel, TnFailure *failure) {
  return self->ops->take_snapshot(self, target, taken, cancel, failure);
}

bool tn_collector_send(TnCollector *self, const char *command, const char *text, TnChannel cancel,
                       TnFailure *failure) {
  return self->ops->send(self, command, text, cancel, failure);
}
