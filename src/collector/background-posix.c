#include "collector/background.h"

#include <pthread.h>

bool tn_background_start(void *(*run)(void *), void *data) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, run, data) != 0)
    return false;
  pthread_detach(thread);
  return true;
}
