/* The control thread: it serves the commands of journal/control.h and takes every snapshot. */
#pragma once

#include "profiler/core/os.h"

bool tn_control_server_start(void);

/* For the program itself: carries out one command, and returns 1 if the reply is `ok`. */
TN_EXPORT int tenure_control(const char *command, char *reply, int reply_size);
