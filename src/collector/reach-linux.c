#include "collector/reach-linux.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

/* openat2 is newer than the headers of the oldest systems that we build on. */
enum { SYSCALL_OPENAT2 = 437, RESOLVE_WITHIN_ROOT = 0x10 };
enum { FOLDER_FLAGS = O_RDONLY | O_DIRECTORY | O_CLOEXEC };

static void close_keeping_errno(int descriptor) {
  int saved = errno;
  close(descriptor);
  errno = saved;
}

int tn_reach_folder(const TnTarget *target, const char *path) {
  if (!target->in_container && path[0] == '/')
    return open(path, FOLDER_FLAGS);
  char base_path[64];
  snprintf(base_path, sizeof base_path, "/proc/%u/%s", target->pid,
           path[0] == '/' ? "root" : "cwd");
  int base = open(base_path, O_PATH | O_CLOEXEC);
  if (base < 0)
    return -1;
  const uint64_t how[] = {FOLDER_FLAGS, 0, target->in_container ? RESOLVE_WITHIN_ROOT : 0};
  int folder = (int)syscall(SYSCALL_OPENAT2, base, path, how, sizeof how);
  if (folder < 0 && (errno == ENOSYS || errno == EPERM)) {
    while (*path == '/')
      path++;
    folder = openat(base, path, FOLDER_FLAGS | O_NOFOLLOW);
  }
  close_keeping_errno(base);
  return folder;
}

uint32_t tn_reach_peer(int socket) {
  struct ucred peer = {0};
  getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
  return (uint32_t)peer.pid;
}

/* A link to a socket is not followed: from a container it could point at one of the host's. */
static int open_socket_file(const TnTarget *target, const char *name) {
  int folder = tn_reach_folder(target, target->temp_folder);
  if (folder < 0)
    return -1;
  int file = openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
  close_keeping_errno(folder);
  return file;
}

static bool connect_to_file(int channel, int file, uint32_t pid) {
  /* Without a limit, connecting to a stopped process with a full queue would wait for good. */
  setsockopt(channel, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = 10},
             sizeof(struct timeval));
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", file);
  if (connect(channel, (struct sockaddr *)&address, sizeof address) != 0)
    return false;
  errno = ECONNREFUSED;
  return tn_reach_peer(channel) == pid;
}

TnChannel tn_reach_socket(const TnTarget *target, const char *name) {
  int file = open_socket_file(target, name);
  if (file < 0)
    return TN_CHANNEL_NONE;
  int channel = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (channel >= 0 && !connect_to_file(channel, file, target->pid)) {
    close_keeping_errno(channel);
    channel = -1;
  }
  close_keeping_errno(file);
  return channel;
}
