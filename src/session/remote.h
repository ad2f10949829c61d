/* Reaches the machine whose processes are to be recorded. */
#pragma once

#include <gio/gio.h>

#include "collector/host.h"

/* Through the shell command `via`, which may block for as long as someone types a password. With
 * NULL it is this machine, which inside a Flatpak is behind a link too. */
TnHost *tn_host_connect(const char *via, GCancellable *cancellable, GError **error);

/* The last reference closes the link, without waiting. A collector holds one. */
TnHost *tn_host_ref(TnHost *self);
void tn_host_unref(TnHost *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnHost, tn_host_unref)
