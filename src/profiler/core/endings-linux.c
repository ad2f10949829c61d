/* The signals of os.h. .NET passes one on to the handler that was there before it only when the
 * program has let it through, and the process is therefore about to die. */
#include "base/time-units.h"
#include "profiler/core/os.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* `timeout` and systemd signal both Tenure and the program, which therefore gets it twice. */
enum { ECHO_NS = TN_NS_PER_S, MAX_HOLD_S = 60 };

static struct sigaction earlier[NSIG];
static pid_t owner; /* A forked child has no control thread. */
static atomic_int held_signal;
static _Atomic uint64_t first_signal_ns;
static atomic_bool is_released;
static atomic_int reminder = -1;

static void hold(int number, siginfo_t *info, void *context);

static bool is_in_charge(int number) {
  struct sigaction current = {0};
  sigaction(number, NULL, &current);
  return current.sa_sigaction == hold;
}

/* The control thread may never get to release it. Before glibc 2.34, timers need librt. */
static void repeat_later(int number) {
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number};
  int timer = 0;
  if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) != 0)
    return;
  reminder = timer;
  syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){.it_value.tv_sec = MAX_HOLD_S}, NULL);
}

/* On this very thread, so that nothing else gets to run or to exit in the meantime. */
static void release(int number) {
  is_released = true;
  int timer = atomic_exchange(&reminder, -1);
  if (timer >= 0 && getpid() == owner)
    syscall(SYS_timer_delete, timer);
  if (is_in_charge(number))
    sigaction(number, &earlier[number], NULL);
  sigset_t only;
  sigset_t before;
  sigemptyset(&only);
  sigaddset(&only, number);
  pthread_sigmask(SIG_UNBLOCK, &only, &before);
  (void)raise(number);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  held_signal = 0;
}

static void hold_or_release(int number) {
  uint64_t now_ns = tn_os_get_monotonic_ns();
  uint64_t first_ns = 0;
  bool can_hold = getpid() == owner && !is_released;
  if (can_hold && atomic_compare_exchange_strong(&first_signal_ns, &first_ns, now_ns)) {
    repeat_later(number);
    held_signal = number;
    tn_os_control_wake();
  } else if (!can_hold || now_ns > first_ns + ECHO_NS) {
    release(number);
  }
}

static void hold(int number, siginfo_t *info, void *context) {
  int error = errno;
  if (is_in_charge(number)) {
    hold_or_release(number);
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
  int number = held_signal;
  if (number != 0 && getpid() == owner)
    release(number);
}
