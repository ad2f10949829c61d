/* Preloaded, it lets `tenure` start only $TENURE_TEST_THREADS threads, as a container's limit on
 * processes would. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *data) {
  static atomic_long count;
  const char *most = getenv("TENURE_TEST_THREADS");
  if (most != NULL && strcmp(program_invocation_short_name, "tenure-collect") != 0 &&
      strcmp(program_invocation_short_name, "dotnet") != 0 && count++ >= strtol(most, NULL, 10))
    return EAGAIN;
  __typeof__(pthread_create) *create = dlsym(RTLD_NEXT, "pthread_create");
  return create(thread, attributes, run, data);
}
