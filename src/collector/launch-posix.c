#include "collector/launch.h"

#include "system/words.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OBEYED_INTERRUPT = 3, INTERRUPT_SIGNALS = 3 };

/* The first INTERRUPT_SIGNALS ask a process to end. */
static const int FORWARDED_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
#define FORWARDED_COUNT (sizeof FORWARDED_SIGNALS / sizeof *FORWARDED_SIGNALS)

static atomic_int launched_pid;
static atomic_int early_signal; /* One that came before there was a program. */
static atomic_int interrupts;
static atomic_int interrupt_event = -1;
static atomic_int diversion = -1;

/* If a standard stream is closed, an output could get its number, and then our messages. What takes
 * its place fails as a closed one does, and is not inherited. */
__attribute__((constructor)) static void reserve_standard_streams(void) {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
    if (fcntl(stream, F_GETFD) < 0)
      (void)open("/dev/null", O_CLOEXEC | (stream == STDIN_FILENO ? O_WRONLY : O_RDONLY));
}

static int count_descriptor_slots(void) {
  static const char KEY[] = "FDSize:";
  FILE *status = fopen("/proc/self/status", "re");
  if (status == NULL)
    return 0;
  char line[128] = "";
  while (fgets(line, sizeof line, status) != NULL && strncmp(line, KEY, strlen(KEY)) != 0)
    continue;
  fclose(status);
  return (int)strtol(line + strlen(KEY), NULL, 10);
}

/* A shell hands down a table of 256 descriptors, which fork cuts to those in use. To grow it again,
 * a program with threads would wait some 15 ms for the kernel, so it gets what we were given. */
static void keep_descriptor_slots(int slots, int any_descriptor) {
  close(fcntl(any_descriptor, F_DUPFD_CLOEXEC, slots - 1));
}

/* Runs between fork and exec. Reports an errno through `report`, negated if the folder is at fault.
 * posix_spawn would do, but changes folder only from glibc 2.29. */
static _Noreturn void become_program(char *const *command, const char *folder,
                                     char *const *environment, const sigset_t *mask, int report) {
  for (size_t index = 0; index < FORWARDED_COUNT; index++)
    if (signal(FORWARDED_SIGNALS[index], SIG_DFL) == SIG_IGN)
      signal(FORWARDED_SIGNALS[index], SIG_IGN);
  signal(SIGPIPE, SIG_DFL); /* GIO ignores it. */
  sigprocmask(SIG_SETMASK, mask, NULL);
  bool entered = folder == NULL || chdir(folder) == 0;
  if (entered)
    execvpe(command[0], command, environment);
  int error = entered ? errno : -errno;
  _exit(write(report, &error, sizeof error) < 0 ? 126 : 127);
}

static void explain(const char *program, const char *folder, int error, TnFailure *failure) {
  if (error < 0)
    tn_failure_set(failure, TN_FAILURE_OTHER, _("Cannot run in the folder %s: %s"), folder,
                   strerror(-error));
  else
    tn_launch_explain(program, error == ENOENT ? NULL : strerror(error), failure);
}

/* The handler calls this too, since it may run on another thread while the program starts. */
static void pass_early_signal(void) {
  pid_t pid = launched_pid;
  int number = pid != 0 ? atomic_exchange(&early_signal, 0) : 0;
  if (number != 0)
    kill(pid, number);
}

/* Returns 0 or an error as become_program reports it. */
static int start(char *const *command, const char *folder, char *const *environment, pid_t *pid) {
  int report[2];
  if (pipe2(report, O_CLOEXEC) != 0)
    return errno;
  sigset_t all;
  sigset_t usual;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &usual);
  int slots = count_descriptor_slots();
  *pid = fork();
  if (*pid == 0) {
    keep_descriptor_slots(slots, report[1]);
    become_program(command, folder, environment, &usual, report[1]);
  }
  int error = *pid < 0 ? errno : 0;
  close(report[1]);
  if (*pid > 0 && read(report[0], &error, sizeof error) == sizeof error)
    waitpid(*pid, NULL, 0);
  close(report[0]);
  launched_pid = error == 0 ? *pid : 0;
  pass_early_signal();
  pthread_sigmask(SIG_SETMASK, &usual, NULL);
  return error;
}

uint32_t tn_launch(char *const *command, const char *folder, char *const *environment,
                   TnFailure *failure) {
  pid_t pid = 0;
  int error = start(command, folder, environment, &pid);
  if (error != 0)
    explain(command[0], folder, error, failure);
  return error == 0 ? (uint32_t)pid : 0;
}

TnExit tn_launch_wait(uint32_t pid) {
  siginfo_t info = {0};
  while (waitid(P_PID, pid, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR)
    continue;
  if (info.si_code == CLD_KILLED || info.si_code == CLD_DUMPED)
    return (TnExit){.status = 128 + info.si_status, .signal = info.si_status};
  return (TnExit){.status = info.si_status};
}

void tn_launch_reap(uint32_t pid) {
  if (launched_pid == (pid_t)pid)
    launched_pid = 0;
  waitpid((pid_t)pid, NULL, WNOHANG);
}

void tn_launch_terminate(uint32_t pid, bool force) {
  kill((pid_t)pid, force ? SIGKILL : SIGTERM);
}

/* A signal that was ignored when we started, as under nohup, stays so, for the program too. */
static void handle_signal(int number, void (*handler)(int, siginfo_t *, void *)) {
  struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART};
  struct sigaction before;
  if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
    sigaction(number, &action, NULL);
}

/* Unlike SIG_IGN, a handler is not inherited by the programs that we start. */
static void do_nothing(int number, siginfo_t *info, void *context) {}

static void handle_signals(size_t count, void (*handler)(int, siginfo_t *, void *)) {
  for (size_t index = 0; index < count; index++)
    handle_signal(FORWARDED_SIGNALS[index], handler);
  handle_signal(SIGPIPE, do_nothing);
  handle_signal(SIGXFSZ, do_nothing);
}

static void note_interrupt(int number, siginfo_t *info, void *context) {
  interrupts = interrupts + 1;
  if (interrupt_event >= 0)
    eventfd_write(interrupt_event, 1);
  if (interrupts >= OBEYED_INTERRUPT) {
    signal(number, SIG_DFL);
    raise(number);
  }
}

static bool divert(int number, bool from_keyboard) {
  TnSignalNote note = {(uint8_t)number, from_keyboard};
  return diversion >= 0 && write(diversion, &note, sizeof note) == sizeof note;
}

void tn_launch_divert_signals(TnChannel pipe) {
  diversion = (int)pipe;
  if (early_signal != 0)
    divert(early_signal, false);
}

static void forward_signal(int number, siginfo_t *info, void *context) {
  int saved = errno;
  /* The terminal sends Ctrl+C and Ctrl+\ to the program too: once is enough. */
  bool from_keyboard = info->si_code == SI_KERNEL && number != SIGHUP;
  pid_t pid = launched_pid;
  if (pid == 0 && !divert(number, from_keyboard)) {
    early_signal = number;
    pass_early_signal();
    note_interrupt(number, info, context);
  } else if (pid != 0 && !from_keyboard) {
    kill(pid, number);
  }
  errno = saved;
}

void tn_launch_forward_signals(void) {
  signal(SIGCHLD, SIG_DFL); /* Were it ignored, the program's status would be thrown away. */
  handle_signals(FORWARDED_COUNT, forward_signal);
}

TnChannel tn_launch_catch_interrupts(void) {
  if (interrupt_event < 0)
    interrupt_event = eventfd(0, EFD_CLOEXEC);
  handle_signals(INTERRUPT_SIGNALS, note_interrupt);
  return interrupt_event;
}

bool tn_launch_was_interrupted(void) {
  return interrupts > 0;
}
