/* The streams and the control socket of os.h. */
#include "journal/control.h"
#include "profiler/core/os-linux.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#ifndef TEMP_FAILURE_RETRY /* musl has none */
#define TEMP_FAILURE_RETRY(call)                                                                   \
  ({                                                                                               \
    long result_;                                                                                  \
    while ((result_ = (call)) == -1 && errno == EINTR)                                             \
      continue;                                                                                    \
    result_;                                                                                       \
  })
#endif

enum { CLIENT_TIMEOUT_MS = 2000, SEND_BUFFER_SIZE = 4 << 20 };

static struct {
  int listener, waker;
  struct sockaddr_un address;
} control = {-1, -1, {.sun_family = AF_UNIX}};

static int prepare_for_sending(int connection) {
  int size = SEND_BUFFER_SIZE;
  setsockopt(connection, SOL_SOCKET, SO_SNDBUF, &size, sizeof size);
  fcntl(connection, F_SETFL, O_NONBLOCK);
  return connection;
}

TnOsStream tn_os_connect(const char *path) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  if (strlen(path) >= sizeof address.sun_path)
    return TN_OS_NO_STREAM;
  memcpy(address.sun_path, path, strlen(path));
  int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  struct timeval timeout = {.tv_sec = TN_OS_WRITE_TIMEOUT_S}; /* It bounds connect too. */
  setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
  if (TEMP_FAILURE_RETRY(connect(connection, (struct sockaddr *)&address, sizeof address)) == 0)
    return prepare_for_sending(connection);
  tn_os_close(connection);
  return TN_OS_NO_STREAM;
}

TnOsStream tn_os_create_file(const char *path, bool *exists) {
  int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  *exists = file < 0 && errno == EEXIST;
  return file;
}

void tn_os_remove_file(const char *path) {
  unlink(path);
}

/* As by Ctrl+Z or a debugger. A process in another pid namespace cannot be seen. */
static bool is_peer_stopped(int connection) {
  struct ucred peer = {0};
  getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
  char path[32];
  char text[TN_OS_STAT_SIZE];
  (void)snprintf(path, sizeof path, "/proc/%d/stat", (int)peer.pid);
  const char *state = tn_os_find_stat_field(path, 3, text);
  return state != NULL && strncasecmp(state, " T", 2) == 0;
}

/* One look is not enough: the two processes may just be waking from the same Ctrl+Z. */
static bool wait_for_room(int connection) {
  enum { STEP_MS = 250, MAX_STOPPED_STEPS = 2 };
  struct pollfd watch = {connection, POLLOUT, 0};
  for (int waited_ms = 0, stopped_steps = 0;
       waited_ms < TN_OS_WRITE_TIMEOUT_S * 1000 && stopped_steps < MAX_STOPPED_STEPS;
       waited_ms += STEP_MS) {
    int ready = (int)TEMP_FAILURE_RETRY(poll(&watch, 1, STEP_MS));
    if (ready != 0)
      return ready > 0;
    stopped_steps = is_peer_stopped(connection) ? stopped_steps + 1 : 0;
  }
  return false;
}

/* Only our own threads write, and they block SIGPIPE and SIGXFSZ. */
bool tn_os_write(TnOsStream stream, const void *data, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t count = TEMP_FAILURE_RETRY(write((int)stream, (const char *)data + done, size - done));
    if (count > 0)
      done += (size_t)count;
    else if (count == 0 || errno != EAGAIN || !wait_for_room((int)stream))
      return false;
  }
  return true;
}

bool tn_os_is_hung_up(TnOsStream stream) {
  struct pollfd watch = {.fd = (int)stream};
  return poll(&watch, 1, 0) > 0;
}

void tn_os_close(TnOsStream stream) {
  if (stream != TN_OS_NO_STREAM)
    close((int)stream);
}

static void close_control(void) {
  tn_os_close(control.listener);
  control.listener = -1;
}

void tn_os_call_after_fork(void (*forget)(void)) {
  pthread_atfork(NULL, NULL, close_control);
  pthread_atfork(NULL, NULL, forget);
}

bool tn_os_control_open(void) {
  if (control.waker < 0)
    control.waker = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  const char *directory = getenv("TMPDIR");
  if (!tn_control_format_path(control.address.sun_path, sizeof control.address.sun_path,
                              directory != NULL && *directory != '\0' ? directory : "/tmp",
                              tn_os_get_pid(), tn_os_read_stat_field(22)))
    return false;
  close_control();
  control.listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  /* A process that replaced its program keeps its id and start time. */
  unlink(control.address.sun_path);
  /* The file that bind makes takes its permissions from the socket. */
  if (fchmod(control.listener, S_IRUSR | S_IWUSR) != 0 ||
      bind(control.listener, (struct sockaddr *)&control.address, sizeof control.address) != 0 ||
      listen(control.listener, SOMAXCONN) != 0)
    close_control();
  return control.listener >= 0;
}

TnOsStream tn_os_control_wait(int timeout_ms) {
  struct pollfd watches[] = {{control.waker, POLLIN, 0}, {control.listener, POLLIN, 0}};
  if (poll(watches, 2, timeout_ms) <= 0)
    return TN_OS_NO_STREAM;
  eventfd_t count = 0;
  if (eventfd_read(control.waker, &count) == 0)
    return TN_OS_NO_STREAM;
  int client = accept4(control.listener, NULL, NULL, SOCK_CLOEXEC);
  if (client >= 0)
    prepare_for_sending(client);
  else
    tn_os_sleep(100); /* The program may be out of descriptors, or have closed ours. */
  return client;
}

void tn_os_control_wake(void) {
  eventfd_write(control.waker, 1);
}

bool tn_os_control_read_line(TnOsStream client, char *out, size_t size) {
  struct pollfd watch = {(int)client, POLLIN, 0};
  for (size_t length = 0; length < size && poll(&watch, 1, CLIENT_TIMEOUT_MS) > 0;) {
    ssize_t count = read((int)client, out + length, size - length);
    if (count <= 0)
      return false;
    char *end = memchr(out + length, '\n', (size_t)count);
    if (end != NULL) {
      *end = '\0';
      return true;
    }
    length += (size_t)count;
  }
  return false;
}

void tn_os_control_remove(void) {
  if (control.listener >= 0)
    unlink(control.address.sun_path);
}
