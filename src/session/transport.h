/* The command that carries a link, such as ssh: starts it, finds the collector's greeting, and
 * explains its failures. One thread at a time may call. */
#pragma once

#include <gio/gio.h>

#include "system/failure.h"

typedef struct {
  char *name; /* for messages */
  GPid pid;   /* 0 once it is reaped */
  int wait_status;
  int to, from, errors;
  GString *banner; /* the end of its output before the greeting */
  GString *said;   /* the end of what it wrote beside the link */
} TnTransport;

/* Returns once the collector has greeted. `via` is NULL for the host of a Flatpak. Clear it after a
 * failure too. */
gboolean tn_transport_open(TnTransport *self, const char *via, GCancellable *cancellable,
                           GError **error);

/* A TnLinkRead. Fails with ETIMEDOUT on a link that has fallen silent. */
ptrdiff_t tn_transport_read(void *self, void *data, size_t size);

/* Ends the command after a failed read, and says what happened. */
void tn_transport_explain_end(TnTransport *self, int error_number, TnFailure *failure);

void tn_transport_clear(TnTransport *self);
