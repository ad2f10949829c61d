/* Where launched processes send their journals: a socket in a folder that only we can enter. */
#pragma once

#include "collector/channel.h"
#include "system/failure.h"

typedef struct {
  TnChannel socket;
  char path[108];
} TnListener;

bool tn_listener_open(TnListener *self, TnFailure *failure);

/* Blocks. Returns TN_CHANNEL_NONE once the listener is shut and nobody is left waiting. */
TnChannel tn_listener_accept(const TnListener *self, uint32_t *pid);

/* Refuses further connections. May be called while another thread accepts. */
void tn_listener_shut(const TnListener *self);

void tn_listener_close(TnListener *self);
