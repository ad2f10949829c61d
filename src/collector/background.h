#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef uintptr_t TnBackground;

/* Starts a thread that nobody waits for. */
bool tn_background_start(void *(*run)(void *), void *data);

/* Starts one that must be joined. */
bool tn_background_start_joinable(TnBackground *out, void *(*run)(void *), void *data);
void tn_background_join(TnBackground self);
