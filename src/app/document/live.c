#include "app/document/live.h"

#include "analysis/units.h"
#include "app/base/job.h"
#include "app/base/widgets.h"

enum { TICK_MS = 250, TICKS_PER_STATUS = 8, EXIT_GRACE_SECONDS = 5 };

G_DEFINE_FINAL_TYPE(TnLive, tn_live, G_TYPE_OBJECT)

static guint changed_signal, ended_signal;

typedef struct {
  TnLive *live;
  char *path;
  gint64 pid;
  TnTargetStatus status;
} Call;

static Call *call_new(TnLive *self) {
  return g_memdup2(&(Call){g_object_ref(self), .pid = self->pid}, sizeof(Call));
}

static void clear_call(gpointer data) {
  Call *call = data;
  g_object_unref(call->live);
  g_free(call->path);
}

static gboolean get_status(gpointer data, GCancellable *cancellable, GError **error) {
  Call *call = data;
  return tn_session_get_status(call->live->session, call->pid, &call->status, cancellable, error);
}

static void keep_status(gpointer owner, gpointer data, const GError *error) {
  TnLive *self = owner;
  self->is_asking = FALSE;
  if (error == NULL && !self->is_answer_stale)
    self->status = ((Call *)data)->status;
  g_signal_emit(self, changed_signal, 0);
}

static void ask_status(TnLive *self) {
  static const TnJobKind kind = {get_status, keep_status, clear_call};
  if (self->session == NULL || self->state != TN_LIVE_RUNNING || self->is_asking)
    return;
  self->is_asking = TRUE;
  self->is_answer_stale = FALSE;
  tn_job_start(&kind, self, call_new(self), NULL);
}

void tn_live_choose_process(TnLive *self, gint64 pid) {
  self->pid = pid;
  self->status = (TnTargetStatus){.paused = self->status.paused,
                                  .allocations = self->status.allocations,
                                  .calls = self->status.calls};
}

void tn_live_note_switched(TnLive *self, const char *what, gboolean on) {
  self->is_answer_stale = TRUE;
  if (g_strcmp0(what, TN_CONTROL_CALLS) != 0)
    self->status.paused = !on;
  if (g_strcmp0(what, TN_CONTROL_ALLOCATIONS) != 0 && self->status.calls != TN_CALLS_ABSENT)
    self->status.calls = on ? TN_CALLS_ON : TN_CALLS_OFF;
  g_signal_emit(self, changed_signal, 0);
}

gboolean tn_live_records_allocations(TnLive *self) {
  return !self->status.paused && self->status.allocations != TN_RECORD_ALLOCATIONS_OFF;
}

gboolean tn_live_is_paused(TnLive *self) {
  if (self->status.calls == TN_CALLS_ABSENT)
    return self->status.paused;
  return self->status.calls == TN_CALLS_OFF && !tn_live_records_allocations(self);
}

static gboolean on_tick(gpointer data) {
  TnLive *self = data;
  if (self->n_ticks++ % TICKS_PER_STATUS == 1)
    ask_status(self);
  if (self->state == TN_LIVE_ENDED && !tn_live_has_program(self))
    self->timer = 0;
  gboolean goes_on = self->timer != 0;
  g_signal_emit(self, changed_signal, 0);
  return goes_on;
}

static gboolean run_to_end(gpointer data, GCancellable *cancellable, GError **error) {
  Call *call = data;
  TnLive *self = call->live;
  if (self->session != NULL)
    return tn_session_wait(self->session, error);
  return tn_import_read_file(self->import, call->path, TRUE, cancellable, error) &&
         tn_import_finish(self->import, error);
}

static gboolean end_if_asked(gpointer data) {
  TnLive *self = data;
  if (self->ends_program)
    tn_session_kill(self->session, FALSE);
  self->ends_program = FALSE;
  return G_SOURCE_REMOVE;
}

static void on_end(gpointer owner, gpointer data, const GError *error) {
  TnLive *self = owner;
  end_if_asked(self);
  self->state = TN_LIVE_ENDED;
  self->error = error != NULL ? g_error_copy(error) : NULL;
  g_signal_emit(self, ended_signal, 0);
}

static TnLive *start(TnLive *self, const char *path) {
  static const TnJobKind kind = {run_to_end, on_end, clear_call};
  Call *call = call_new(self);
  call->path = g_strdup(path);
  tn_job_start(&kind, self, call, NULL);
  self->timer = g_timeout_add(TICK_MS, on_tick, self);
  return self;
}

TnLive *tn_live_new_for_session(TnSession *session, gboolean awaits_exit) {
  TnLive *self = g_object_new(TN_TYPE_LIVE, NULL);
  self->session = tn_session_ref(session);
  self->awaits_exit = awaits_exit;
  self->launched = tn_collector_get_attached(tn_session_get_collector(session)) == NULL;
  return start(self, NULL);
}

TnLive *tn_live_new_for_log(const char *path, GError **error) {
  g_autoptr(TnLive) self = g_object_new(TN_TYPE_LIVE, NULL);
  self->import = tn_import_new(NULL, TN_STORE_LIVE, error);
  return self->import != NULL ? start(g_steal_pointer(&self), path) : NULL;
}

guint tn_live_get_revision(TnLive *self) {
  return self->session != NULL ? tn_session_get_revision(self->session)
                               : tn_import_get_revision(self->import);
}

TnRecording *tn_live_open_recording(TnLive *self, gint64 pid, GError **error) {
  return self->session != NULL ? tn_session_open_recording(self->session, pid, error)
                               : tn_import_open_recording(self->import, pid, error);
}

static gboolean is_link_lost(TnLive *self) {
  return tn_collector_is_lost(tn_session_get_collector(self->session), NULL);
}

gboolean tn_live_has_program(TnLive *self) {
  TnExit exit;
  return self->launched && !tn_session_get_exit(self->session, &exit) && !is_link_lost(self);
}

static gboolean stop_recording(gpointer data) {
  TnLive *self = data;
  if (self->session != NULL)
    tn_session_stop(self->session);
  else
    tn_import_stop(self->import);
  return G_SOURCE_REMOVE;
}

/* The recording ends first if it can: on Windows, ending the program would cut it short. */
void tn_live_stop(TnLive *self, gboolean end_program) {
  gboolean is_ending = end_program && tn_live_has_program(self);
  gboolean exits_first = is_ending && (self->awaits_exit || self->state == TN_LIVE_ENDED);
  self->ends_program |= is_ending;
  if (exits_first)
    end_if_asked(self);
  if (self->state == TN_LIVE_ENDED)
    return;
  self->state = TN_LIVE_STOPPING;
  if (is_ending)
    g_timeout_add_seconds_full(G_PRIORITY_DEFAULT, EXIT_GRACE_SECONDS,
                               exits_first ? stop_recording : end_if_asked, g_object_ref(self),
                               g_object_unref);
  if (!exits_first)
    stop_recording(self);
  g_signal_emit(self, changed_signal, 0);
}

static char *describe_fate(TnLive *self) {
  TnExit exit;
  if (self->session == NULL)
    return g_strdup(_("No longer following"));
  if (is_link_lost(self))
    return g_strdup(_("The link was lost"));
  if (!self->launched)
    return g_strdup(tn_collector_was_stopped(tn_session_get_collector(self->session))
                        ? _("Detached; it runs on")
                        : _("The process exited"));
  if (!tn_session_get_exit(self->session, &exit))
    return g_strdup(_("Stopped; the program runs on"));
  if (exit.signal == SIGTERM)
    return g_strdup(_("The program was ended"));
  if (exit.signal != 0)
    return g_strdup_printf(_("Ended by a signal: %s"), g_strsignal(exit.signal));
  return exit.status == 0 ? g_strdup(_("Exited normally"))
                          : g_strdup_printf(_("Exited with status %d"), exit.status);
}

char *tn_live_describe(TnLive *self) {
  if (self->state == TN_LIVE_ENDED)
    return describe_fate(self);
  if (self->state == TN_LIVE_STOPPING)
    return g_strdup(_("Finishing…"));
  int seconds = (g_get_monotonic_time() - self->start_us) / G_USEC_PER_SEC;
  const char *doing = tn_live_is_paused(self) ? _("Paused") : _("Recording");
  return g_strdup_printf("%s · %d:%02d", self->session != NULL ? doing : _("Following"),
                         seconds / 60, seconds % 60);
}

char *tn_describe_snapshot_cost(const TnTargetStatus *status) {
  if (status->heap_bytes == 0 && status->resident_bytes == 0)
    return NULL;
  g_autofree char *size =
      tn_format_bytes(status->heap_bytes != 0 ? status->heap_bytes : status->resident_bytes);
  g_autofree char *pause = tn_format_time(status->expected_pause_ns);
  return g_strdup_printf(status->heap_bytes != 0
                             ? _("The heap is %s. A snapshot pauses the program for up to %s.")
                             : _("The process uses %s. A snapshot pauses it for up to %s."),
                         size, pause);
}

static void finalize(GObject *object) {
  TnLive *self = TN_LIVE(object);
  g_clear_handle_id(&self->timer, g_source_remove);
  g_clear_pointer(&self->session, tn_session_unref);
  g_clear_pointer(&self->import, tn_import_free);
  g_clear_error(&self->error);
  G_OBJECT_CLASS(tn_live_parent_class)->finalize(object);
}

static void tn_live_class_init(TnLiveClass *class) {
  G_OBJECT_CLASS(class)->finalize = finalize;
  changed_signal = tn_signal_new(class, "changed");
  ended_signal = tn_signal_new(class, "ended");
}

static void tn_live_init(TnLive *self) {
  self->pid = TN_UNKNOWN;
  self->start_us = g_get_monotonic_time();
}
