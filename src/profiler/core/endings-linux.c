/* The signals of os.h. .NET passes one on to the handler that was there before it only when the
 * program has let it through, and the process is therefore about to die. */
#include "profiler/core/os.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static struct sigaction earlier[NSIG];
static pid_t owner; /* A forked child has no control thread. */
static atomic_int held_signal;

static void hold(int number, siginfo_t *info, void *context) {
  int error = errno;
  struct sigaction current = {0};
  sigaction(number, NULL, &current);
  if (current.sa_sigaction == hold) {
    sigaction(number, &earlier[number], NULL);
    if (getpid() == owner && atomic_compare_exchange_strong(&held_signal, &(int){0}, number))
      tn_os_control_wake();
    else
      kill(getpid(), number);
  } else if (earlier[number].sa_handler != SIG_DFL) {
    /* Native code has a handler that calls those before it. */
    if (earlier[number].sa_flags & SA_SIGINFO)
      earlier[number].sa_sigaction(number, info, context);
    else
      earlier[number].sa_handler(number);
  }
  errno = error;
}

static void install(int number) {
  if (sigaction(number, NULL, &earlier[number]) != 0 || earlier[number].sa_handler == SIG_IGN)
    return;
  struct sigaction action = earlier[number];
  action.sa_sigaction = hold;
  action.sa_flags = (action.sa_flags | SA_SIGINFO | SA_RESTART) & (int)~SA_RESETHAND;
  sigaction(number, &action, NULL);
}

void tn_os_hold_endings(bool holds_termination) {
  owner = getpid();
  if (owner == 1) /* The kernel would not end it. */
    return;
  install(SIGINT);
  if (holds_termination)
    install(SIGTERM);
}

bool tn_os_is_ending_held(void) {
  return held_signal != 0;
}

void tn_os_release_ending(void) {
  int number = atomic_exchange(&held_signal, 0);
  if (number != 0 && getpid() == owner)
    kill(owner, number);
}
