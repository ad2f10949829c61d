/* An open file is its own lock here: nobody else can remove or replace it. */
#include "base/system-windows.h"
#include "system/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#include <unistd.h>

TnFileKind tn_draft_get_kind(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0)
    return TN_FILE_ABSENT;
  return S_ISREG(status.st_mode) ? TN_FILE_ORDINARY : TN_FILE_SPECIAL;
}

bool tn_draft_is_being_written(const char *path) {
  HANDLE file = CreateFileA(path, GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL);
  if (file == INVALID_HANDLE_VALUE)
    return GetLastError() == ERROR_SHARING_VIOLATION;
  CloseHandle(file);
  return false;
}

int tn_draft_create_locked(const char *path) {
  return open(path, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
}

bool tn_draft_remove_abandoned(const char *path) {
  bool removed = unlink(path) == 0;
  errno = EBUSY;
  return removed;
}

bool tn_draft_move(TnDraft *self, const char *path, bool replace) {
  if (self->file >= 0 && replace && _commit(self->file) != 0)
    return false;
  if (self->file >= 0)
    close(self->file);
  self->file = -1;
  bool moved = MoveFileExA(self->path, path, replace ? MOVEFILE_REPLACE_EXISTING : 0);
  errno = GetLastError() == ERROR_ALREADY_EXISTS ? EEXIST : EACCES;
  return moved;
}
