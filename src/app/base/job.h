/* Blocking work on a thread, with its outcome delivered to the main loop. */
#pragma once

#include <gio/gio.h>

typedef struct {
  /* Runs on a worker, and touches no widget. */
  gboolean (*work)(gpointer data, GCancellable *cancellable, GError **error);
  /* Runs on the main thread, unless the job was cancelled or its owner is gone. May be NULL. */
  void (*done)(gpointer owner, gpointer data, const GError *error);
  /* Empties `data`, which is then given to g_free. May be NULL. */
  void (*clear)(gpointer data);
  /* For a TnActivity: from 0 to 1, asked on the main thread. May be NULL. */
  double (*get_progress)(gpointer data);
} TnJobKind;

/* `owner` is a GObject, and `cancellable` may be NULL. */
void tn_job_start(const TnJobKind *kind, gpointer owner, gpointer data, GCancellable *cancellable);

/* Cancels and empties `*slot`, which may be empty already. */
void tn_job_cancel(GCancellable **slot);
/* Cancels the job in `*slot`, and gives the cancellable for the next. */
GCancellable *tn_job_renew(GCancellable **slot);

/* Runs the main loop until every job has ended, so that none leaves a file half written. */
void tn_jobs_wait(void);
