#include "collector/background.h"

#include <process.h>
#include <stdint.h>

/* With MinGW's pthreads, a thread that starts as a detached one ends may never run its function. */
bool tn_background_start(void *(*run)(void *), void *data) {
  return _beginthread((void (*)(void *))(void (*)(void))run, 0, data) != UINTPTR_MAX;
}
