#include "collector/relay.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOMENT_MS = 20, KEEPER_WAIT_MS = 100 };

static const int TRANSPORT_SIGNALS[] = {SIGINT, SIGQUIT, SIGHUP, SIGPIPE};

/* The keeper is a child that holds the program's pipes too. A byte on the lifeline tells it to let
 * go of the input; the lifeline's end, that we are gone, in whatever way. */
static _Atomic pid_t keeper;
static _Atomic int lifeline = -1;

int tn_relay_duplicate(int descriptor) {
  return fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

bool tn_relay_make_pipe(int ends[2]) {
  return pipe2(ends, O_CLOEXEC) == 0;
}

bool tn_relay_is_terminal(int descriptor) {
  return isatty(descriptor);
}

static void handle_transport_signals(void (*handler)(int)) {
  for (size_t index = 0; index < sizeof TRANSPORT_SIGNALS / sizeof *TRANSPORT_SIGNALS; index++)
    signal(TRANSPORT_SIGNALS[index], handler);
}

void tn_relay_ignore_transport_signals(void) {
  handle_transport_signals(SIG_IGN);
  signal(SIGCHLD, SIG_DFL); /* Were it ignored, the program's status would be thrown away. */
}

static void leave_session(void) {
  setsid();
  handle_transport_signals(SIG_DFL);
}

/* Without it the program would see its input end, and get SIGPIPE for its next line of output. */
static _Noreturn void keep_pipes(const TnRelay *self, int lifeline_end) {
  const int unused[] = {STDIN_FILENO,     STDOUT_FILENO,     STDERR_FILENO,
                        self->link_input, self->link_output, lifeline};
  for (size_t index = 0; index < sizeof unused / sizeof *unused; index++)
    close(unused[index]);
  signal(SIGTERM, SIG_DFL);
  char bytes[4096];
  while (read(lifeline_end, bytes, 1) == 1)
    close(self->input);
  struct pollfd outputs[] = {{self->outputs[0], POLLIN}, {self->outputs[1], POLLIN}};
  while ((outputs[0].fd >= 0 || outputs[1].fd >= 0) && poll(outputs, TN_RELAY_OUTPUTS, -1) > 0)
    for (struct pollfd *output = outputs; output < outputs + TN_RELAY_OUTPUTS; output++)
      if (output->revents != 0 && read(output->fd, bytes, sizeof bytes) <= 0)
        output->fd = -1;
  _exit(0);
}

void tn_relay_shelter_program(const TnRelay *self) {
  int ends[2];
  pthread_atfork(NULL, NULL, leave_session);
  if (!tn_relay_make_pipe(ends))
    return;
  lifeline = ends[1];
  keeper = fork();
  if (keeper == 0)
    keep_pipes(self, ends[0]);
  close(ends[0]);
}

void tn_relay_end_input(TnRelay *self) {
  if (write(lifeline, "", 1) < 0)
    keeper = 0;
  close(self->input);
  self->input = -1;
}

/* A keeper with nothing to keep ends at once. A container may have nobody else to reap it. */
void tn_relay_leave(void) {
  close(STDOUT_FILENO);
  close(STDERR_FILENO);
  close(lifeline);
  for (int waited_ms = 0; keeper > 0 && waited_ms < KEEPER_WAIT_MS; waited_ms++)
    if (waitpid(keeper, NULL, WNOHANG) != 0 || usleep(1000) != 0)
      return;
}

size_t tn_relay_count_waiting(int descriptor) {
  int count = 0;
  ioctl(descriptor, FIONREAD, &count);
  return (size_t)count;
}

void tn_relay_wait_for_output(const TnRelay *self) {
  struct pollfd outputs[] = {{self->outputs[0], POLLIN}, {self->outputs[1], POLLIN}};
  poll(outputs, TN_RELAY_OUTPUTS, MOMENT_MS);
}

void tn_relay_signal(uint32_t pid, int number, bool whole_group) {
  kill(whole_group ? -(pid_t)pid : (pid_t)pid, number);
}
