#include "system/descriptor.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

bool tn_write_all(int descriptor, const void *data, size_t size) {
  for (size_t done = 0; done < size;) {
    unsigned part = size - done < INT_MAX ? (unsigned)(size - done) : INT_MAX; /* for Windows */
    ptrdiff_t written = write(descriptor, (const char *)data + done, part);
    if (written < 0 && errno != EINTR)
      return false;
    done += written > 0 ? (size_t)written : 0;
  }
  return true;
}
