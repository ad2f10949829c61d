#include "system/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { OPEN_FLAGS = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, RENAME_WITHOUT_REPLACING = 1 };

/* One byte, far from the data and from SQLite's locks. It belongs to the open file, so it outlasts
 * the closing of other descriptors, and goes when the process does. */
static const struct flock LOCK = {
    .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = INT64_C(1) << 62, .l_len = 1};

static bool is_same_file(const struct stat *one, int descriptor) {
  struct stat other;
  return fstat(descriptor, &other) == 0 && one->st_dev == other.st_dev &&
         one->st_ino == other.st_ino;
}

/* /dev/stdout is a link, which must not be replaced even if it leads to an ordinary file. */
TnFileKind tn_draft_get_kind(const char *path) {
  struct stat status;
  if (lstat(path, &status) != 0)
    return TN_FILE_ABSENT;
  bool is_ordinary =
      S_ISREG(status.st_mode) ||
      (stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
       !is_same_file(&status, STDOUT_FILENO) && !is_same_file(&status, STDERR_FILENO));
  return is_ordinary ? TN_FILE_ORDINARY : TN_FILE_SPECIAL;
}

bool tn_draft_is_being_written(const char *path) {
  struct flock lock = LOCK;
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  bool is_locked = file >= 0 && fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  if (file >= 0)
    close(file);
  return is_locked;
}

/* Another may have taken the file for abandoned before we locked it. Where there are no locks, we
 * go on without. */
static int open_locked(const char *path, int flags) {
  int file = open(path, OPEN_FLAGS | flags, S_IRUSR | S_IWUSR);
  struct stat status;
  if (file < 0 || ((fcntl(file, F_OFD_SETLK, &LOCK) == 0 || (errno != EAGAIN && errno != EACCES)) &&
                   lstat(path, &status) == 0 && is_same_file(&status, file)))
    return file;
  close(file);
  errno = EBUSY;
  return -1;
}

int tn_draft_create_locked(const char *path) {
  return open_locked(path, O_WRONLY | O_CREAT | O_EXCL);
}

bool tn_draft_remove_abandoned(const char *path) {
  int file = open_locked(path, O_WRONLY);
  if (file < 0)
    return errno == ENOENT;
  bool removed = unlink(path) == 0;
  close(file);
  return removed;
}

/* Some file systems, and old kernels, cannot refuse to replace. */
static bool rename_if_free(const char *from, const char *to) {
  if (syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, RENAME_WITHOUT_REPLACING) == 0)
    return true;
  if (tn_draft_get_kind(to) == TN_FILE_ABSENT)
    return rename(from, to) == 0;
  errno = EEXIST;
  return false;
}

/* If power failed before the new file was on disk, both would be lost. Some file systems cannot
 * promise that, and say EINVAL. */
static bool rename_over(const TnDraft *self, const char *path) {
  return (tn_draft_get_kind(path) == TN_FILE_ABSENT || fdatasync(self->file) == 0 ||
          errno == EINVAL) &&
         rename(self->path, path) == 0;
}

bool tn_draft_move(TnDraft *self, const char *path, bool replace) {
  /* A network file system may tell of a failed write only when a descriptor is closed. */
  int copy = fcntl(self->file, F_DUPFD_CLOEXEC, 0);
  return (copy < 0 || close(copy) == 0) &&
         (replace ? rename_over(self, path) : rename_if_free(self->path, path));
}
