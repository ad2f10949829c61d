/* An output in the making. Only its owner can read it, an earlier file of its name stays until it
 * is committed, and a lock keeps any other Tenure from writing to the same name meanwhile. */
#pragma once

#include "base/path.h"
#include "system/failure.h"

typedef enum {
  TN_DRAFT_REPLACE = 1 << 0, /* Otherwise an existing file is an error. */
  /* It is of use even if cut short. It takes its name at once if that is free, and otherwise grows
   * as NAME.unfinished.EXTENSION. Any other draft is hidden until it is whole. */
  TN_DRAFT_LIVE = 1 << 1,
  TN_DRAFT_STREAM =
      1 << 2, /* What it replaces may be a pipe or a device, and is then written to. */
} TnDraftFlags;

enum { TN_DRAFT_PATH_SIZE = TN_PATH_SIZE + 64 };

typedef struct {
  int file; /* -1 unless it is open */
  char path[TN_DRAFT_PATH_SIZE];
  char final_path[TN_DRAFT_PATH_SIZE];
  TnDraftFlags flags;
  bool keep; /* Set by committing; otherwise closing removes the file. */
} TnDraft;

/* Removes what a killed Tenure left of the same draft. */
bool tn_draft_open(TnDraft *self, const char *final_path, TnDraftFlags flags, TnFailure *failure);
/* Gives the file its name. */
bool tn_draft_commit(TnDraft *self, TnFailure *failure);
void tn_draft_close(TnDraft *self);

/* It opens and closes the file, which drops any lock that SQLite has on it in this process. */
bool tn_draft_is_being_written(const char *path);

/* For each system's own file. Each fails with errno set; to EBUSY, if another has the draft. */
typedef enum { TN_FILE_ABSENT, TN_FILE_ORDINARY, TN_FILE_SPECIAL } TnFileKind;
TnFileKind tn_draft_get_kind(const char *path);
int tn_draft_create_locked(const char *path);
bool tn_draft_remove_abandoned(const char *path);
bool tn_draft_move(TnDraft *self, const char *path, bool replace);
