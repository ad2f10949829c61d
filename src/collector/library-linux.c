#include "collector/library.h"

#include "collector/reach-linux.h"
#include "journal/settings.h"
#include "system/scratch-linux.h"
#include "system/words.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

_Static_assert(TN_SCRATCH_COPY_LIFE_S * 1000 >= 2 * TN_TARGET_PATIENCE_MS,
               "A sweep must not take a copy that is still on offer");

static const char *get_copy_name(const TnLibraryOffer *offer) {
  return strrchr(offer->path, '/') + 1;
}

static bool write_copy(int original, int folder, const char *name) {
  struct statvfs file_system;
  if (fstatvfs(folder, &file_system) != 0 || (file_system.f_flag & ST_NOEXEC) != 0)
    return false;
  int copy = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0500);
  if (copy < 0)
    return false;
  off_t offset = 0;
  ssize_t sent;
  do
    sent = sendfile(copy, original, &offset, 1 << 24);
  while (sent > 0);
  bool written = close(copy) == 0 && sent == 0;
  if (!written)
    unlinkat(folder, name, 0);
  return written;
}

/* Root writes as the process's user: the copy is then theirs to read, and can go into the file
 * system of a rootless container, which has no place for our user. This holds for one thread. */
static bool write_copy_for(const TnTarget *target, int original, int folder, const char *name) {
  setfsgid(target->group_id);
  setfsuid(target->user_id);
  bool written = write_copy(original, folder, name);
  setfsuid(geteuid());
  setfsgid(getegid());
  return written;
}

static bool offer_copy(const TnTarget *target, int original, TnLibraryOffer *offer) {
  const char *const folders[] = {target->temp_folder, "/tmp", "/var/tmp", "/dev/shm"};
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  for (size_t index = 0; index < sizeof folders / sizeof *folders; index++) {
    snprintf(offer->path, sizeof offer->path, "%s/tenure-copy-%ld-%s", folders[index], now.tv_nsec,
             TN_PROFILER_LIBRARY);
    offer->copy_folder = offer->path[0] == '/' ? tn_reach_folder(target, folders[index]) : -1;
    if (offer->copy_folder >= 0 &&
        write_copy_for(target, original, (int)offer->copy_folder, get_copy_name(offer)))
      return true;
    tn_channel_close(&offer->copy_folder);
  }
  return false;
}

bool tn_library_offer(const TnTarget *target, TnLibraryOffer *offer, TnFailure *failure) {
  offer->copy_folder = TN_CHANNEL_NONE;
  if (!tn_library_find(offer->path, failure))
    return false;
  if (!target->in_container && target->user_id == geteuid())
    return true;
  int original = open(offer->path, O_RDONLY | O_CLOEXEC);
  if (original < 0)
    return tn_failure_set(failure, TN_FAILURE_OTHER, _("Cannot read %s: %s"), offer->path,
                          strerror(errno));
  bool offered = offer_copy(target, original, offer);
  close(original);
  return offered ||
         tn_failure_set(failure, TN_FAILURE_PROFILER_REFUSED,
                        _("it has no temporary folder that a library can be loaded from"));
}

void tn_library_withdraw(TnLibraryOffer *offer) {
  if (offer->copy_folder != TN_CHANNEL_NONE)
    unlinkat((int)offer->copy_folder, get_copy_name(offer), 0);
  tn_channel_close(&offer->copy_folder);
}
