#include "app/document/document.h"

#include "app/base/job.h"
#include "app/base/widgets.h"
#include "store/bulk.h"

/* A long recording takes a while to open again, and may use this share of a core for it. */
enum { MIN_REFRESH_US = 400 * 1000, REFRESH_REST_FACTOR = 5 };
/* For so long, a recording's first view has the cores to itself. */
enum { FIRST_VIEW_MS = 500 };

G_DEFINE_FINAL_TYPE(TnDocument, tn_document, G_TYPE_OBJECT)

static guint changed_signal, ended_signal;

static void replace(TnRecording **slot, TnRecording *recording) {
  g_autoptr(TnRecording) old = *slot;
  *slot = recording != NULL ? tn_recording_ref(recording) : NULL;
}

static gboolean unpack(gpointer data, GCancellable *cancellable, GError **error) {
  GPollFD cancelled;
  if (g_cancellable_make_pollfd(cancellable, &cancelled)) {
    g_poll(&cancelled, 1, FIRST_VIEW_MS);
    g_cancellable_release_fd(cancellable);
  }
  tn_bulk_unpack_facts(*(TnRecording **)data, TN_BULK_MIN_ROWS_TO_UNPACK, cancellable);
  return TRUE;
}

static void clear_unpacking(gpointer data) {
  replace(data, NULL);
}

/* One that is still growing is replaced too soon to gain by being unpacked. */
static void take_recording(TnDocument *self, TnRecording *recording) {
  static const TnJobKind kind = {unpack, NULL, clear_unpacking};
  replace(&self->recording, recording);
  tn_job_cancel(&self->unpacking);
  if (recording == NULL || tn_recording_get_outline(recording)->under_way)
    return;
  TnRecording **held = g_new0(TnRecording *, 1);
  replace(held, recording);
  tn_job_start(&kind, self, held, tn_job_renew(&self->unpacking));
}

void tn_document_set_recording(TnDocument *self, TnRecording *recording) {
  const TnOutline *outline = tn_recording_get_outline(recording);
  const TnOutline *old = self->snapshots != NULL ? tn_recording_get_outline(self->snapshots) : NULL;
  gboolean is_other = old != NULL && old->process.id != outline->process.id;
  if (old == NULL || is_other || old->n_snapshots != outline->n_snapshots || !outline->under_way)
    replace(&self->snapshots, recording);
  take_recording(self, recording);
  if (tn_document_is_live(self))
    tn_job_cancel(&self->refreshing); /* it may bring an older state */
  if (is_other)                       /* a selection holds ids, which belong to one process */
    tn_navigator_restart(self->navigator, tn_navigator_get_report(self->navigator));
  g_signal_emit(self, changed_signal, 0);
}

typedef struct {
  TnLive *live;
  gint64 pid;
  gint64 start_us;
  TnRecording *recording;
} Refresh;

static gboolean reopen(gpointer data, GCancellable *cancellable, GError **error) {
  Refresh *job = data;
  job->recording = tn_live_open_recording(job->live, job->pid, error);
  return job->recording != NULL;
}

static void on_reopened(gpointer owner, gpointer data, const GError *error) {
  TnDocument *self = owner;
  Refresh *job = data;
  gint64 now_us = g_get_monotonic_time();
  self->next_refresh_us =
      now_us + MAX(MIN_REFRESH_US, (now_us - job->start_us) * REFRESH_REST_FACTOR);
  g_clear_object(&self->refreshing);
  if (job->recording != NULL)
    tn_document_set_recording(self, job->recording);
  if (self->live->state != TN_LIVE_ENDED)
    return;
  error = self->live->error != NULL ? self->live->error : error;
  self->error = error != NULL ? g_error_copy(error) : NULL;
  g_signal_emit(self, ended_signal, 0);
}

static void clear_refresh(gpointer data) {
  Refresh *job = data;
  g_object_unref(job->live);
  replace(&job->recording, NULL);
}

static void refresh(TnDocument *self) {
  static const TnJobKind kind = {reopen, on_reopened, clear_refresh};
  Refresh job = {g_object_ref(self->live), self->live->pid, g_get_monotonic_time()};
  self->revision = tn_live_get_revision(self->live);
  tn_job_start(&kind, self, g_memdup2(&job, sizeof job), tn_job_renew(&self->refreshing));
}

static void on_live_changed(TnDocument *self) {
  if (self->live->state == TN_LIVE_RUNNING && self->refreshing == NULL &&
      g_get_monotonic_time() >= self->next_refresh_us &&
      tn_live_get_revision(self->live) != self->revision)
    refresh(self);
  g_signal_emit(self, changed_signal, 0);
}

static void clear(TnDocument *self) {
  tn_job_cancel(&self->refreshing);
  if (self->live != NULL) {
    g_signal_handlers_disconnect_by_data(self->live, self);
    tn_live_stop(self->live, FALSE);
  }
  g_clear_object(&self->live);
  take_recording(self, NULL);
  replace(&self->snapshots, NULL);
  replace(&self->baseline, NULL);
  g_clear_pointer(&self->title, g_free);
  g_clear_pointer(&self->path, g_free);
  g_clear_pointer(&self->baseline_title, g_free);
  g_clear_error(&self->error);
  self->is_draft = FALSE;
  self->revision = 0;
}

char *tn_dup_drafts_folder(void) {
  return g_build_filename(g_get_user_state_dir(), "tenure", "drafts", NULL);
}

static char *dup_title(const char *path) {
  char *title = g_filename_display_basename(path);
  if (g_str_has_suffix(title, ".tenure") && strlen(title) > strlen(".tenure"))
    *strrchr(title, '.') = '\0';
  return title;
}

void tn_document_set_path(TnDocument *self, const char *path) {
  g_autofree char *old = self->path;
  g_autofree char *drafts = tn_dup_drafts_folder();
  self->path = g_canonicalize_filename(path, NULL);
  g_autofree char *folder = g_path_get_dirname(self->path);
  self->is_draft = g_str_equal(folder, drafts);
  g_free(self->title);
  self->title = dup_title(path);
  g_signal_emit(self, changed_signal, 0);
}

void tn_document_open(TnDocument *self, const char *path, TnRecording *recording, TnLive *live,
                      const char *view) {
  clear(self);
  take_recording(self, recording);
  replace(&self->snapshots, recording);
  if (live != NULL) {
    self->live = g_object_ref(live);
    g_signal_connect_swapped(live, "changed", G_CALLBACK(on_live_changed), self);
    g_signal_connect_swapped(live, "ended", G_CALLBACK(refresh), self);
  }
  const TnReport *report = tn_report_find(view);
  tn_navigator_restart(self->navigator, report != NULL ? report : tn_reports_get_all()[0]);
  tn_document_set_path(self, path);
}

void tn_document_close(TnDocument *self) {
  clear(self);
  tn_navigator_restart(self->navigator, NULL);
  g_signal_emit(self, changed_signal, 0);
}

void tn_document_set_baseline(TnDocument *self, TnRecording *baseline, const char *path) {
  replace(&self->baseline, baseline);
  g_free(self->baseline_title);
  self->baseline_title = baseline != NULL ? dup_title(path) : NULL;
  g_signal_emit(self, changed_signal, 0);
}

gboolean tn_document_is_live(TnDocument *self) {
  return self->live != NULL && self->live->state != TN_LIVE_ENDED;
}

gboolean tn_outline_is_heap_only(const TnOutline *outline) {
  TnContents of_a_run = TN_CONTENTS_ANY_ALLOCATIONS | TN_CONTENTS_CALLS | TN_CONTENTS_CPU_SAMPLES;
  return outline->n_snapshots == 1 && outline->n_collections <= 1 &&
         !(outline->contents & of_a_run);
}

static TnQuery get_query(TnDocument *self) {
  return (TnQuery){self->recording, self->baseline, tn_navigator_get_selection(self->navigator)};
}

gboolean tn_document_can_show(TnDocument *self, const TnReport *report) {
  TnQuery query = get_query(self);
  return self->recording != NULL && tn_report_is_available(report, &query);
}

gboolean tn_document_suggests(TnDocument *self, const TnReport *report) {
  TnQuery query = get_query(self);
  return self->recording != NULL && tn_report_is_suggested(report, &query);
}

TnRecording *tn_document_get_recording_for(TnDocument *self, const TnReport *report) {
  gboolean is_of_snapshots = report != NULL && ((report->flags & TN_REPORT_BY_SNAPSHOT) != 0 ||
                                                report->needs == TN_CONTENTS_SNAPSHOTS);
  return is_of_snapshots ? self->snapshots : self->recording;
}

TnRequest tn_document_make_request(TnDocument *self, const TnSelection *link) {
  TnRequest request = {.selection = tn_navigator_dup_selection(self->navigator, link)};
  replace(&request.recording,
          tn_document_get_recording_for(self, tn_navigator_get_report(self->navigator)));
  replace(&request.baseline, self->baseline);
  return request;
}

TnQuery tn_request_get_query(const TnRequest *self, GCancellable *cancellable) {
  return (TnQuery){self->recording, self->baseline, self->selection, cancellable};
}

void tn_request_clear(TnRequest *self) {
  replace(&self->recording, NULL);
  replace(&self->baseline, NULL);
  g_clear_pointer(&self->selection, tn_selection_free);
}

static void dispose(GObject *object) {
  clear(TN_DOCUMENT(object));
  g_clear_object(&TN_DOCUMENT(object)->navigator);
  G_OBJECT_CLASS(tn_document_parent_class)->dispose(object);
}

static void tn_document_class_init(TnDocumentClass *class) {
  G_OBJECT_CLASS(class)->dispose = dispose;
  changed_signal = tn_signal_new(class, "changed");
  ended_signal = tn_signal_new(class, "ended");
}

static void tn_document_init(TnDocument *self) {
  self->navigator = g_object_new(TN_TYPE_NAVIGATOR, NULL);
}

void tn_document_watch(TnDocument *self, GCallback update, gpointer widget) {
  g_object_set_data_full(widget, "document", g_object_ref(self), g_object_unref);
  g_signal_connect_object(self, "changed", update, widget, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->navigator, "changed", update, widget, G_CONNECT_SWAPPED);
}
