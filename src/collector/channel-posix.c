#include "collector/channel.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

bool tn_channel_write(TnChannel channel, const void *data, size_t size) {
  const char *next = data;
  while (size > 0) {
    ssize_t sent = send((int)channel, next, size, MSG_NOSIGNAL);
    if (sent < 0 && errno == EINTR)
      continue;
    if (sent < 0)
      return false;
    next += sent;
    size -= (size_t)sent;
  }
  return true;
}

static bool wait_until_readable(TnChannel channel, TnWait wait) {
  struct pollfd watched[] = {{.fd = (int)channel, .events = POLLIN},
                             {.fd = (int)wait.cancel, .events = POLLIN}};
  int ready;
  do
    ready = poll(watched, 2, wait.timeout_ms);
  while (ready < 0 && errno == EINTR);
  if (ready == 0)
    errno = ETIMEDOUT;
  else if (watched[1].revents != 0)
    errno = ECANCELED;
  return ready > 0 && watched[1].revents == 0;
}

ptrdiff_t tn_channel_read(TnChannel channel, void *data, size_t size, TnWait wait) {
  return wait_until_readable(channel, wait) ? read((int)channel, data, size) : -1;
}

bool tn_channel_has_ended(TnChannel channel) {
  struct pollfd watched = {.fd = (int)channel, .events = POLLRDHUP};
  return poll(&watched, 1, 0) > 0;
}

void tn_channel_cut(TnChannel channel) {
  shutdown((int)channel, SHUT_RDWR);
}

void tn_channel_close(TnChannel *channel) {
  if (*channel != TN_CHANNEL_NONE)
    close((int)*channel);
  *channel = TN_CHANNEL_NONE;
}
