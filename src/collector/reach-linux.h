/* Reaches files and sockets as another process sees them, through /proc/PID/root. */
#pragma once

#include "collector/target.h"

/* Opens a folder by the name that `target` knows it by. Links cannot
 * lead out of a container. Returns a descriptor, or -1 with errno set. */
int tn_reach_folder(const TnTarget *target, const char *path);

/* The pid, as we see it, at the other end of a socket; 0 if it is out of our sight. */
uint32_t tn_reach_peer(int socket);

/* Connects to a socket in the process's temporary folder, provided that this process listens. */
TnChannel tn_reach_socket(const TnTarget *target, const char *name);
