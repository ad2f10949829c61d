#include "collector/background.h"

#include <pthread.h>

bool tn_background_start(void *(*run)(void *), void *data) {
  TnBackground thread;
  bool started = tn_background_start_joinable(&thread, run, data);
  if (started)
    pthread_detach((pthread_t)thread);
  return started;
}

bool tn_background_start_joinable(TnBackground *out, void *(*run)(void *), void *data) {
  pthread_t thread = 0;
  bool started = pthread_create(&thread, NULL, run, data) == 0;
  *out = (TnBackground)thread;
  return started;
}

void tn_background_join(TnBackground self) {
  pthread_join((pthread_t)self, NULL);
}
