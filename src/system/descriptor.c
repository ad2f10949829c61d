#include "system/descriptor.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#ifdef _WIN32
static bool wait_for_room(int descriptor) {
  return false;
}
#else
#include <poll.h>

/* Another process that shares a standard stream may have made it one that does not block. */
static bool wait_for_room(int descriptor) {
  return errno == EAGAIN &&
         (poll(&(struct pollfd){descriptor, POLLOUT}, 1, -1) > 0 || errno == EINTR);
}
#endif

bool tn_write_all(int descriptor, const void *data, size_t size) {
  for (size_t done = 0; done < size;) {
    unsigned part = size - done < INT_MAX ? (unsigned)(size - done) : INT_MAX; /* for Windows */
    ptrdiff_t written = write(descriptor, (const char *)data + done, part);
    if (written < 0 && errno != EINTR && !wait_for_room(descriptor))
      return false;
    done += written > 0 ? (size_t)written : 0;
  }
  return true;
}
