#include "collector/listener.h"

#include "collector/reach-linux.h"
#include "system/scratch-linux.h"
#include "system/words.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static bool make_folder(TnListener *self, const char *parent) {
  const char *folder = parent != NULL && parent[0] == '/' ? tn_scratch_make_folder(parent) : NULL;
  if (folder == NULL)
    return false;
  if ((size_t)snprintf(self->path, sizeof self->path, "%s/journal", folder) < sizeof self->path)
    return true;
  tn_scratch_remove_folder(folder);
  return false;
}

bool tn_listener_open(TnListener *self, TnFailure *failure) {
  *self = (TnListener){.socket = TN_CHANNEL_NONE};
  if (!make_folder(self, getenv("TMPDIR")) && !make_folder(self, "/tmp")) {
    self->path[0] = '\0';
    return tn_failure_set(failure, TN_FAILURE_OTHER,
                          _("Cannot make a folder in /tmp: %s; set TMPDIR to a writable one"),
                          strerror(errno));
  }
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  memcpy(address.sun_path, self->path, sizeof self->path);
  self->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (self->socket >= 0 &&
      bind((int)self->socket, (struct sockaddr *)&address, sizeof address) == 0 &&
      listen((int)self->socket, SOMAXCONN) == 0)
    return true;
  tn_failure_set(failure, TN_FAILURE_OTHER, _("Cannot listen on %s: %s"), self->path,
                 strerror(errno));
  tn_listener_close(self);
  return false;
}

TnChannel tn_listener_accept(const TnListener *self, uint32_t *pid) {
  int channel;
  do
    channel = accept4((int)self->socket, NULL, NULL, SOCK_CLOEXEC);
  while (channel < 0 && (errno == EINTR || errno == ECONNABORTED));
  *pid = channel >= 0 ? tn_reach_peer(channel) : 0;
  return channel;
}

void tn_listener_shut(const TnListener *self) {
  shutdown((int)self->socket, SHUT_RD);
}

void tn_listener_close(TnListener *self) {
  tn_channel_close(&self->socket);
  if (self->path[0] == '\0')
    return;
  *strrchr(self->path, '/') = '\0';
  tn_scratch_remove_folder(self->path);
  self->path[0] = '\0';
}
