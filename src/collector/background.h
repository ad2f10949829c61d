#pragma once

#include <stdbool.h>

/* Starts a thread that nobody waits for. */
bool tn_background_start(void *(*run)(void *), void *data);
