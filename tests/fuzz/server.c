/* The far end of a link, with a collector that reaches no process. */
#include <fcntl.h>

#include "target.h"

#include "collector/server.c" /* NOLINT(bugprone-suspicious-include) */

FUZZ_STAND_IN(bool tn_relay_open(TnRelay *self), false)
FUZZ_STAND_IN(bool tn_relay_is_terminal(int descriptor), false)
FUZZ_STAND_IN(void tn_relay_ignore_transport_signals(void), )
FUZZ_STAND_IN(void tn_relay_shelter_program(const TnRelay *self), )
FUZZ_STAND_IN(void tn_relay_end_input(TnRelay *self), )
FUZZ_STAND_IN(void tn_relay_leave(void), )
FUZZ_STAND_IN(size_t tn_relay_count_waiting(int descriptor), 0)
FUZZ_STAND_IN(void tn_relay_wait_for_output(const TnRelay *self), )
FUZZ_STAND_IN(void tn_relay_signal(uint32_t pid, int number, bool whole_group), )

static bool find_odd(uint32_t pid, TnFailure *failure) {
  return pid % 2 == 1 || tn_failure_set(failure, TN_FAILURE_NO_SUCH_PROCESS, "No %u", pid);
}

FUZZ_WRAP(bool, tn_target_find, uint32_t pid, TnTarget *target, TnFailure *failure) {
  return find_odd(pid, failure);
}

FUZZ_WRAP(TnTarget *, tn_target_list, size_t *count) {
  *count = 1;
  return calloc(1, sizeof(TnTarget));
}

static void stop(TnCollector *self) {}

static void terminate(TnCollector *self, bool force) {}

static bool wait_for_end(TnCollector *self, TnFailure *failure) {
  return find_odd(self->pid, failure);
}

static bool choose(TnCollector *self, uint32_t pid, TnTarget *target, TnFailure *failure) {
  return find_odd(pid, failure);
}

static bool get_status(TnCollector *self, const TnTarget *target, TnTargetStatus *status,
                       TnChannel cancel, TnFailure *failure) {
  return tn_control_get_status(target, status, cancel, failure);
}

static bool take_snapshot(TnCollector *self, const TnTarget *target, TnSnapshotTaken *taken,
                          TnChannel cancel, TnFailure *failure) {
  return tn_control_take_snapshot(target, taken, cancel, failure);
}

static bool send_to_all(TnCollector *self, const char *command, const char *text, TnChannel cancel,
                        TnFailure *failure) {
  return tn_control_send(&(TnTarget){.control_pipe = "unused"}, command, text, cancel, failure);
}

FUZZ_WRAP(TnChannel, tn_target_connect_control, const TnTarget *target) {
  return fuzz_open_socket("ok\n", 3);
}

FUZZ_WRAP(TnCollector *, tn_collector_start, const TnRecordOptions *options, TnStreamReader read,
          void *data, TnChannel cancel, TnFailure *failure) {
  static const TnCollectorOps ops = {NULL,   wait_for_end, stop,          terminate,
                                     choose, get_status,   take_snapshot, send_to_all};
  static TnCollector collector = {&ops, .streams.lock = PTHREAD_MUTEX_INITIALIZER};
  g_strfreev(g_strdupv((char **)options->command));
  g_strfreev(g_strdupv((char **)options->environment));
  collector.pid = options->pid;
  collector.launched = options->verb == TN_VERB_RUN;
  return options->event_pipe && !find_odd(0, failure) ? NULL : &collector;
}

/* Requests are answered one after the other. */
FUZZ_WRAP(bool, tn_background_start, void *(*run)(void *), void *data) {
  if (run == answer)
    run(data);
  return true;
}

/* Every request gets one reply. */
static void run_link_far(const guint8 *data, gsize size, gconstpointer unused) {
  guint n_requests = 0, n_replies = 0;
  server.relay.input = -1;
  server.relay.link_input = open(fuzz_save("requests", data, size), O_CLOEXEC);
  server.writer.output = open("replies", O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  server.collector = NULL;
  server.was_asked_to_start = false;
  receive(NULL);
  lseek(server.relay.link_input, 0, SEEK_SET);
  for (TnMessage message; tn_link_receive(read_link, NULL, &message); tn_message_clear(&message))
    n_requests += message.kind >= TN_LINK_LIST && message.kind <= TN_LINK_INPUT;
  close(server.relay.link_input);
  lseek(server.relay.link_input = server.writer.output, 0, SEEK_SET);
  for (TnMessage message; tn_link_receive(read_link, NULL, &message); tn_message_clear(&message))
    n_replies += message.kind == TN_LINK_REPLY;
  close(server.writer.output);
  g_assert_cmpuint(n_replies, ==, n_requests);
}

const FuzzTarget fuzz_targets[] = {
    {"link-far", run_link_far},
    {NULL},
};
