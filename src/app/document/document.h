/* What one window shows: a recording, perhaps still growing, and where the user is in it. Signals:
 *   changed   any field did
 *   ended     its live source has ended, and `recording` is final */
#pragma once

#include "app/document/live.h"
#include "app/document/navigator.h"

#define TN_TYPE_DOCUMENT (tn_document_get_type())
G_DECLARE_FINAL_TYPE(TnDocument, tn_document, TN, DOCUMENT, GObject)

/* The fields are for reading. */
struct _TnDocument {
  GObject parent_instance;
  TnNavigator *navigator;
  char *title;            /* NULL while nothing is open */
  char *path;             /* the file that it came from, or goes to */
  gboolean is_draft;      /* `path` is a name of our own, in the drafts folder */
  TnRecording *recording; /* NULL until a live source has given something */
  /* The first that was opened with as many snapshots. It keeps their graphs while more arrives. */
  TnRecording *snapshots;
  TnRecording *baseline;
  char *baseline_title;
  TnLive *live;  /* stays after it has ended, for the program's fate */
  GError *error; /* why the final recording of a live source could not be opened */

  GCancellable *refreshing, *unpacking;
  guint revision;
  gint64 next_refresh_us;
};

/* Opens `recording` or `live`, whichever is not NULL, at the view named `view`. */
void tn_document_open(TnDocument *self, const char *path, TnRecording *recording, TnLive *live,
                      const char *view);
void tn_document_close(TnDocument *self);
void tn_document_set_path(TnDocument *self, const char *path);
/* A later state of the same file, or another of its processes. */
void tn_document_set_recording(TnDocument *self, TnRecording *recording);
/* `baseline` may be NULL. */
void tn_document_set_baseline(TnDocument *self, TnRecording *baseline, const char *path);

/* Calls `update (widget)` after every change or move, and lasts as long as `widget`. */
void tn_document_watch(TnDocument *self, GCallback update, gpointer widget);

gboolean tn_document_is_live(TnDocument *self);
/* Whether it has what the view needs. */
gboolean tn_document_can_show(TnDocument *self, const TnReport *report);
gboolean tn_document_suggests(TnDocument *self, const TnReport *report);
/* The recording that a view is to be made from. */
TnRecording *tn_document_get_recording_for(TnDocument *self, const TnReport *report);

/* Whether it is a heap dump or a lone snapshot, in which no time passes. */
gboolean tn_outline_is_heap_only(const TnOutline *outline);

/* Where recordings are written until the user saves or discards them. */
char *tn_dup_drafts_folder(void);

/* A query that owns its parts, so that a worker can use it. */
typedef struct {
  TnRecording *recording;
  TnRecording *baseline;
  TnSelection *selection;
} TnRequest;

/* For the current view and selection, narrowed by `link`, which may be NULL. */
TnRequest tn_document_make_request(TnDocument *self, const TnSelection *link);
TnQuery tn_request_get_query(const TnRequest *self, GCancellable *cancellable);
void tn_request_clear(TnRequest *self);
