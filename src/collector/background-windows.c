/* With MinGW's pthreads, a thread that starts as a detached one ends may never run its function. */
#include "collector/background.h"

#include <process.h>
#include <windows.h>

bool tn_background_start(void *(*run)(void *), void *data) {
  TnBackground thread;
  bool started = tn_background_start_joinable(&thread, run, data);
  if (started)
    CloseHandle((HANDLE)thread);
  return started;
}

bool tn_background_start_joinable(TnBackground *out, void *(*run)(void *), void *data) {
  *out = _beginthreadex(NULL, 0, (unsigned (*)(void *))(void (*)(void))run, data, 0, NULL);
  return *out != 0;
}

void tn_background_join(TnBackground self) {
  WaitForSingleObject((HANDLE)self, INFINITE);
  CloseHandle((HANDLE)self);
}
