#include "collector/listener.h"

#include "collector/channel-windows.h"
#include "system/text.h"

#include <ntsecapi.h>
#include <stdio.h>
#include <stdlib.h>

/* What `socket` points at. */
typedef struct {
  TnPipeServer pipes;
  HANDLE shut;
} Server;

bool tn_listener_open(TnListener *self, TnFailure *failure) {
  *self = (TnListener){.socket = TN_CHANNEL_NONE};
  Server *server = calloc(1, sizeof *server);
  if (server == NULL)
    return tn_failure_set(failure, TN_FAILURE_OTHER, "Out of memory");
  self->socket = (TnChannel)server;
  unsigned long long chance = 0;
  RtlGenRandom(&chance, sizeof chance);
  snprintf(self->path, sizeof self->path, TN_PIPE_PREFIX "tenure-journal-%016llx", chance);
  tn_text_copy(server->pipes.name, sizeof server->pipes.name, self->path);
  server->shut = CreateEventW(NULL, TRUE, FALSE, NULL);
  if (server->shut != NULL && tn_pipe_server_open(&server->pipes))
    return true;
  tn_failure_set(failure, TN_FAILURE_OTHER, "Cannot listen on %s: %s", self->path,
                 tn_windows_describe_error());
  tn_listener_close(self);
  return false;
}

TnChannel tn_listener_accept(const TnListener *self, uint32_t *pid) {
  Server *server = (Server *)self->socket;
  HANDLE pipe = tn_pipe_server_accept(&server->pipes, server->shut, INFINITE);
  ULONG client = 0;
  if (pipe != NULL)
    GetNamedPipeClientProcessId(pipe, &client);
  else
    tn_pipe_server_close(&server->pipes);
  *pid = client;
  return tn_channel_adopt(pipe);
}

void tn_listener_shut(const TnListener *self) {
  SetEvent(((const Server *)self->socket)->shut);
}

void tn_listener_close(TnListener *self) {
  if (self->socket == TN_CHANNEL_NONE)
    return;
  Server *server = (Server *)self->socket;
  tn_pipe_server_close(&server->pipes);
  if (server->shut != NULL)
    CloseHandle(server->shut);
  free(server);
  self->socket = TN_CHANNEL_NONE;
}
