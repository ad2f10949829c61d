/* `tenure-collect serve`: the far end of --via. */
#pragma once

#include "collector/link.h"

/* Serves the link on the standard streams until it ends, and then exits. Returns an exit status if
 * it cannot begin. */
int tn_server_run(const char *program);
