#include "util/bounded-file.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <sys/stat.h>
#include <unistd.h>

GBytes *tn_bounded_file_read(const char *path, gsize max_file_size, guint64 offset, gsize size) {
  /* Even opening a device can act on it. The kernel's own files claim to be empty. */
  struct stat info;
  if (stat(path, &info) != 0 || !S_ISREG(info.st_mode) || (guint64)info.st_size > max_file_size ||
      offset >= (guint64)info.st_size)
    return NULL;
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (fd < 0)
    return NULL;
  g_autoptr(GInputStream) stream = g_unix_input_stream_new(fd, TRUE);
  size = MIN(size, info.st_size - offset);
  g_autofree guint8 *bytes = g_malloc(size);
  if (lseek(fd, (off_t)offset, SEEK_SET) < 0 ||
      !g_input_stream_read_all(stream, bytes, size, &size, NULL, NULL))
    return NULL;
  return g_bytes_new_take(g_steal_pointer(&bytes), size);
}
