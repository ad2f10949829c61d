/* A job that the user waits for: a card with its progress and a Cancel button. */
#pragma once

#include <adwaita.h>

#include "app/base/job.h"

#define TN_TYPE_ACTIVITY (tn_activity_get_type())
G_DECLARE_FINAL_TYPE(TnActivity, tn_activity, TN, ACTIVITY, AdwBin)

/* Starts the job, and keeps a card in `shelf` until it is over. Taking the card out of its window
 * cancels the job. */
void tn_activity_start(GtkBox *shelf, const char *title, const TnJobKind *kind, gpointer owner,
                       gpointer data);
