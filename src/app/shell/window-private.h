#pragma once

#include "app/base/activity.h"
#include "app/base/dialogs.h"
#include "app/base/state.h"
#include "app/base/widgets.h"
#include "app/page/report-page.h"
#include "app/shell/sidebar.h"
#include "app/shell/status-card.h"
#include "app/shell/window.h"

/* What is to happen to the recording once it is complete, before the window closes. */
typedef enum {
  TN_CLOSE_NOT,
  TN_CLOSE_UNASKED,
  TN_CLOSE_KEEPING,
  TN_CLOSE_SAVING,
  TN_CLOSE_DISCARDING
} TnClose;

struct _TnWindow {
  AdwApplicationWindow parent_instance;
  GtkStack *stack;
  GtkBox *activities;
  GtkWidget *side, *live_box, *heap_button, *switches_button;
  GtkMenuButton *start_menu, *side_menu, *mark_button;
  GtkEditable *mark_entry;
  GtkButton *pause_button;
  AdwWindowTitle *view_title;
  TnStatusCard *status_card;
  TnSidebar *sidebar;
  TnReportPage *page;
  GMenu *export_menu;

  TnDocument *document;
  gboolean is_sample;
  guint n_marks;
  TnClose closing;
  gboolean wants_snapshot;    /* as soon as the program has started */
  TnContents export_contents; /* what the export menu was made for */
};

/* window.c */
/* Whether it shows the card of a job. */
gboolean tn_window_is_busy(TnWindow *self);
/* This window if it is empty and idle, or else a new one. */
TnWindow *tn_window_get_vacant(TnWindow *self);
/* Shows the job's card alone in the window, which must be vacant. */
void tn_window_start_opening(TnWindow *self, const char *title, const TnJobKind *kind,
                             gpointer data);

/* Each part adds its actions, and enables those that apply. */
void tn_window_init_files(TnWindow *self);
void tn_window_update_files(TnWindow *self);
void tn_window_init_navigation(TnWindow *self);
void tn_window_update_navigation(TnWindow *self);
void tn_window_init_recording(TnWindow *self);
void tn_window_init_live(TnWindow *self);
void tn_window_update_live(TnWindow *self);

/* window-live.c */
void tn_window_announce_snapshot(TnWindow *self, const TnSnapshotTaken *taken);

/* window-saving.c */
void tn_window_init_saving(TnWindow *self);
void tn_window_update_saving(TnWindow *self);
/* Asks what to do about a running program or an unsaved recording. Returns whether it had to. */
gboolean tn_window_ask_before_closing(TnWindow *self);
/* Does what `closing` says, once the recording is complete. */
void tn_window_go_on_closing(TnWindow *self);
