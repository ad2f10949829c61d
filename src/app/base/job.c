#include "app/base/job.h"

typedef struct {
  const TnJobKind *kind;
  GObject *owner; /* weak */
  gpointer data;
  GError *error;
} Job;

static guint n_jobs;

static void run(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  Job *job = data;
  g_task_return_boolean(task, job->kind->work(job->data, cancellable, &job->error));
}

static void deliver(GObject *source, GAsyncResult *result, gpointer data) {
  g_autofree Job *job = data;
  g_autoptr(GObject) owner = job->owner != NULL ? g_object_ref(job->owner) : NULL;
  g_clear_weak_pointer(&job->owner);
  if (owner != NULL && job->kind->done != NULL &&
      !g_cancellable_is_cancelled(g_task_get_cancellable(G_TASK(result))))
    job->kind->done(owner, job->data, job->error);
  if (job->kind->clear != NULL)
    job->kind->clear(job->data);
  g_free(job->data);
  g_clear_error(&job->error);
  n_jobs--;
}

void tn_job_start(const TnJobKind *kind, gpointer owner, gpointer data, GCancellable *cancellable) {
  Job *job = g_new0(Job, 1);
  job->kind = kind;
  job->data = data;
  g_set_weak_pointer(&job->owner, owner);
  n_jobs++;
  g_autoptr(GTask) task = g_task_new(NULL, cancellable, deliver, job);
  g_task_set_task_data(task, job, NULL);
  g_task_run_in_thread(task, run);
}

void tn_job_cancel(GCancellable **slot) {
  g_cancellable_cancel(*slot);
  g_clear_object(slot);
}

GCancellable *tn_job_renew(GCancellable **slot) {
  tn_job_cancel(slot);
  return *slot = g_cancellable_new();
}

void tn_jobs_wait(void) {
  while (n_jobs > 0)
    g_main_context_iteration(NULL, TRUE);
}
