#include "system/draft.h"

#include "base/path.h"
#include "system/text.h"
#include "system/words.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A name has at most 255 bytes. */
enum { STEM_SIZE = 200, EXTENSION_SIZE = 32, MOST_SPARE_NAMES = 1000 };

/* The name ends as the final one does, since some writers go by that. */
static void name_beside(const TnDraft *self, const char *prefix, const char *infix,
                        char out[TN_DRAFT_PATH_SIZE]) {
  const char *name = tn_path_get_base_name(self->final_path);
  const char *dot = tn_path_find_extension(name);
  char stem[STEM_SIZE];
  char extension[EXTENSION_SIZE];
  tn_text_copy(stem, dot - name < STEM_SIZE ? (size_t)(dot - name) + 1 : STEM_SIZE, name);
  tn_text_copy(extension, sizeof extension, dot);
  snprintf(out, TN_DRAFT_PATH_SIZE, "%.*s%s%s.%s%s", (int)(name - self->final_path),
           self->final_path, prefix, stem, infix, extension);
}

/* Explains errno. Returns false. */
static bool fail_to_write(const TnDraft *self, TnFailure *failure) {
  if (errno == EBUSY)
    return tn_failure_set(failure, TN_FAILURE_OTHER,
                          _("%s is being written by another Tenure; choose another name"),
                          self->final_path);
  if (errno == EEXIST)
    return tn_failure_set(failure, TN_FAILURE_OTHER,
                          _("%s exists; choose another name, or pass --force"), self->final_path);
  return tn_failure_set(failure, TN_FAILURE_OTHER, _("Cannot write %s: %s"), self->final_path,
                        strerror(errno));
}

static int create_beside(TnDraft *self) {
  bool is_live = (self->flags & TN_DRAFT_LIVE) != 0;
  name_beside(self, is_live ? "" : ".", is_live ? "unfinished" : "partial", self->path);
  int file = tn_draft_create_locked(self->path);
  if (file < 0 && errno == EEXIST && tn_draft_remove_abandoned(self->path))
    file = tn_draft_create_locked(self->path);
  if (file < 0 && errno == EEXIST)
    errno = EBUSY;
  return file;
}

static int create(TnDraft *self, TnFileKind kind) {
  if (kind == TN_FILE_ABSENT)
    return self->flags & TN_DRAFT_LIVE ? tn_draft_create_locked(self->path) : create_beside(self);
  bool is_busy = kind == TN_FILE_ORDINARY && tn_draft_is_being_written(self->path);
  errno = is_busy ? EBUSY : EEXIST;
  if (is_busy || (self->flags & TN_DRAFT_REPLACE) == 0)
    return -1;
  return kind == TN_FILE_SPECIAL ? open(self->path, O_WRONLY | O_CLOEXEC) : create_beside(self);
}

bool tn_draft_open(TnDraft *self, const char *final_path, TnDraftFlags flags, TnFailure *failure) {
  *self = (TnDraft){.file = -1, .flags = flags, .keep = true};
  tn_text_copy(self->final_path, sizeof self->final_path, final_path);
  tn_text_copy(self->path, sizeof self->path, final_path);
  TnFileKind kind = tn_draft_get_kind(final_path);
  if (kind == TN_FILE_SPECIAL && (flags & TN_DRAFT_STREAM) == 0)
    return tn_failure_set(failure, TN_FAILURE_OTHER,
                          _("Cannot write %s: it is not an ordinary file"), final_path);
  self->file = create(self, kind);
  self->keep = self->file < 0 || kind == TN_FILE_SPECIAL;
  return self->file >= 0 || fail_to_write(self, failure);
}

static bool move(TnDraft *self, const char *path, bool replace) {
  if (!tn_draft_move(self, path, replace))
    return false;
  tn_text_copy(self->path, sizeof self->path, path);
  self->keep = true;
  return true;
}

/* What was made may be a snapshot that cannot be taken again. */
static bool fail_as_overtaken(TnDraft *self, TnFailure *failure) {
  char infix[16];
  char path[TN_DRAFT_PATH_SIZE];
  int number = 2;
  do {
    snprintf(infix, sizeof infix, "%d", number);
    name_beside(self, "", infix, path);
  } while (!move(self, path, false) && ++number < MOST_SPARE_NAMES);
  self->keep = true;
  return tn_failure_set(failure, TN_FAILURE_OTHER,
                        _("%s has appeared meanwhile, so the result is in %s"), self->final_path,
                        self->path);
}

bool tn_draft_commit(TnDraft *self, TnFailure *failure) {
  if (strcmp(self->path, self->final_path) == 0) {
    self->keep = true;
    return true;
  }
  bool replace =
      (self->flags & TN_DRAFT_REPLACE) != 0 && !tn_draft_is_being_written(self->final_path);
  return move(self, self->final_path, replace) ||
         (errno == EEXIST ? fail_as_overtaken(self, failure) : fail_to_write(self, failure));
}

void tn_draft_close(TnDraft *self) {
  /* While the lock is held, the name is ours. But Windows removes no open file. */
  bool is_left = !self->keep && unlink(self->path) != 0;
  if (self->file >= 0)
    close(self->file);
  if (is_left)
    tn_draft_remove_abandoned(self->path);
  self->file = -1;
  self->keep = true;
}
