#include "system/scratch-linux.h"

#include "journal/settings.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#define FOLDER_PREFIX "tenure-scratch-"

enum { FOLDER_FLAGS = O_RDONLY | O_DIRECTORY | O_CLOEXEC, MOST_TRIES = 10 };

typedef struct Held {
  struct Held *next;
  int folder; /* locked */
  char path[];
} Held;

static pthread_mutex_t held_lock = PTHREAD_MUTEX_INITIALIZER;
static Held *held;

/* Fails if a sweep came between making the folder and locking it. */
static int lock_new_folder(const char *path) {
  int folder = open(path, FOLDER_FLAGS);
  if (folder < 0)
    return -1;
  flock(folder, LOCK_SH);
  if (access(path, F_OK) == 0)
    return folder;
  close(folder);
  return -1;
}

const char *tn_scratch_make_folder(const char *parent) {
  size_t size = strlen(parent) + sizeof "/" FOLDER_PREFIX "XXXXXX";
  Held *self = malloc(sizeof *self + size);
  for (int tries = 0; self != NULL && tries < MOST_TRIES; tries++) {
    snprintf(self->path, size, "%s/" FOLDER_PREFIX "XXXXXX", parent);
    if (mkdtemp(self->path) == NULL)
      break;
    self->folder = lock_new_folder(self->path);
    if (self->folder >= 0) {
      pthread_mutex_lock(&held_lock);
      self->next = held;
      held = self;
      pthread_mutex_unlock(&held_lock);
      return self->path;
    }
    rmdir(self->path);
  }
  free(self);
  return NULL;
}

/* Closes `folder`. */
static void remove_folder(int folder, int parent, const char *name) {
  DIR *entries = fdopendir(folder);
  for (const struct dirent *entry; entries != NULL && (entry = readdir(entries)) != NULL;)
    unlinkat(folder, entry->d_name, 0);
  unlinkat(parent, name, AT_REMOVEDIR);
  if (entries != NULL)
    closedir(entries);
  else
    close(folder);
}

void tn_scratch_remove_folder(const char *path) {
  pthread_mutex_lock(&held_lock);
  Held **link = &held;
  while (*link != NULL && strcmp((*link)->path, path) != 0)
    link = &(*link)->next;
  Held *self = *link;
  if (self != NULL)
    *link = self->next;
  pthread_mutex_unlock(&held_lock);
  if (self != NULL)
    remove_folder(self->folder, AT_FDCWD, self->path);
  free(self);
}

static void sweep_folder(int parent, const char *name) {
  int folder = openat(parent, name, FOLDER_FLAGS | O_NOFOLLOW);
  struct stat status;
  if (folder < 0)
    return;
  if (fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
      flock(folder, LOCK_EX | LOCK_NB) == 0)
    remove_folder(folder, parent, name);
  else
    close(folder);
}

/* A socket of the wrong kind reaches no process, but the error tells whether one is there. */
static bool is_dead_socket(int folder, const char *name) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  if ((size_t)snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", folder,
                       name) >= sizeof address.sun_path)
    return false;
  int probe = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (probe < 0)
    return false;
  bool is_dead =
      connect(probe, (struct sockaddr *)&address, sizeof address) != 0 && errno == ECONNREFUSED;
  close(probe);
  return is_dead;
}

static bool is_abandoned_file(int folder, const char *name) {
  bool is_socket = fnmatch("tenure-[0-9]*-[0-9]*-socket", name, 0) == 0;
  struct stat status;
  if ((!is_socket && fnmatch("tenure-copy-[0-9]*-" TN_PROFILER_LIBRARY, name, 0) != 0) ||
      fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
    return false;
  return is_socket ? S_ISSOCK(status.st_mode) && is_dead_socket(folder, name)
                   : time(NULL) - status.st_mtime > TN_SCRATCH_COPY_LIFE_S;
}

void tn_scratch_sweep(int folder) {
  DIR *entries = folder >= 0 ? fdopendir(folder) : NULL;
  if (entries == NULL)
    return;
  for (const struct dirent *entry; (entry = readdir(entries)) != NULL;) {
    if (fnmatch(FOLDER_PREFIX "??????", entry->d_name, 0) == 0)
      sweep_folder(folder, entry->d_name);
    else if (is_abandoned_file(folder, entry->d_name))
      unlinkat(folder, entry->d_name, 0);
  }
  closedir(entries);
}

void tn_scratch_sweep_path(const char *path) {
  tn_scratch_sweep(open(path, FOLDER_FLAGS));
}
