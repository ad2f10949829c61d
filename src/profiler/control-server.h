/* The control thread: it serves the commands of journal/control.h and takes every snapshot. */
#pragma once

#include <stdbool.h>

bool tn_control_server_start(void);
