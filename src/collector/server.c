#include "collector/server.h"

#include "collector/background.h"
#include "collector/collector-private.h"
#include "collector/console.h"
#include "collector/host.h"
#include "collector/relay.h"
#include "config.h"
#include "system/descriptor.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LOOK_INTERVAL_MS = 20, WIND_UP_MS = 1000, MOST_UNTAKEN_OUTPUTS = 16, OUTPUT_SIZE = 65536 };

/* Threads use it until the process ends. */
static struct {
  TnRelay relay;
  TnLinkWriter writer;
  _Atomic(TnCollector *) collector;
  atomic_uint stream_count;
  atomic_int untaken_outputs;
  atomic_int silent_ms;
  atomic_bool was_asked_to_start, is_recording, has_ended;
} server = {.writer.lock = PTHREAD_MUTEX_INITIALIZER};

static void sleep_ms(unsigned milliseconds) {
  usleep(milliseconds * 1000);
}

/* Without its threads the server cannot go on, which Tenure sees as a broken link. */
static bool start_thread(void *(*run)(void *), void *data) {
  bool started = tn_background_start(run, data);
  if (!started)
    server.has_ended = true;
  return started;
}

static void send_stream(const TnStream *stream, void *unused) {
  uint32_t id = ++server.stream_count;
  TnTarget target = stream->target;
  TnMessage begin = {TN_LINK_STREAM_BEGIN, id};
  tn_message_code_target(&begin, &target);
  tn_message_code_number(&begin, stream->is_nettrace, true);
  uint8_t *buffer = malloc(TN_LINK_CHUNK_SIZE);
  bool goes_on = tn_link_send_message(&server.writer, &begin) && buffer != NULL;
  while (goes_on) {
    ptrdiff_t got = tn_channel_read(stream->channel, buffer, TN_LINK_CHUNK_SIZE,
                                    (TnWait){TN_WAIT_FOREVER, TN_CHANNEL_NONE});
    goes_on = got > 0 && tn_link_send(&server.writer, TN_LINK_STREAM_DATA, id, buffer, (size_t)got);
  }
  tn_link_send(&server.writer, TN_LINK_STREAM_END, id, NULL, 0);
  free(buffer);
}

/* Output that nobody takes holds up the program, as in a pipe, but never the link. */
static void send_waiting_output(uint32_t index) {
  char buffer[OUTPUT_SIZE];
  int pipe = server.relay.outputs[index];
  for (size_t left = tn_relay_count_waiting(pipe); left > 0;) {
    while (server.untaken_outputs >= MOST_UNTAKEN_OUTPUTS)
      sleep_ms(1);
    ptrdiff_t got = read(pipe, buffer, left < OUTPUT_SIZE ? (unsigned)left : OUTPUT_SIZE);
    if (got <= 0)
      return;
    left -= (size_t)got;
    server.untaken_outputs++;
    tn_link_send(&server.writer, TN_LINK_OUTPUT, index + 1, buffer, (size_t)got);
  }
}

/* The pipes do not end with the program: build servers keep them open. */
static void *relay_output(void *collector) {
  for (bool told = false; !server.has_ended; tn_relay_wait_for_output(&server.relay)) {
    TnExit exit;
    bool exited = !told && tn_collector_get_exit(collector, false, &exit);
    for (uint32_t index = 0; index < TN_RELAY_OUTPUTS; index++)
      send_waiting_output(index);
    if (exited) {
      TnMessage message = {TN_LINK_EXIT};
      tn_message_code_exit(&message, &exit);
      tn_link_send_message(&server.writer, &message);
      told = true;
    }
  }
  return NULL;
}

static bool fail_to_understand(TnFailure *failure) {
  return tn_failure_set(failure, TN_FAILURE_OTHER, "tenure-collect did not understand a request");
}

static TnCollector *start_collector(TnMessage *request, TnFailure *failure) {
  TnRecordOptions options = {0};
  tn_message_code_options(request, &options);
  bool launches = options.verb == TN_VERB_RUN;
  TnCollector *collector = NULL;
  if (request->cursor.overrun || (launches && options.command[0] == NULL) ||
      atomic_exchange(&server.was_asked_to_start, true)) {
    fail_to_understand(failure);
  } else {
    if (launches)
      tn_relay_shelter_program(&server.relay);
    collector = tn_collector_start(&options, send_stream, NULL, TN_CHANNEL_NONE, failure);
  }
  free((void *)options.command);
  free((void *)options.environment);
  return collector;
}

static void record(TnMessage *request, TnMessage *reply) {
  TnFailure failure;
  TnCollector *collector = start_collector(request, &failure);
  if (tn_message_code_outcome(reply, collector != NULL, &failure)) {
    tn_message_code_start(reply, collector);
    server.is_recording = true;
    server.collector = collector;
  }
  tn_link_send_message(&server.writer, reply);
  if (collector == NULL)
    return;
  if (collector->launched)
    start_thread(relay_output, collector);
  TnMessage over = {TN_LINK_OVER};
  tn_message_code_outcome(&over, tn_collector_wait(collector, &failure), &failure);
  tn_message_code_end(&over, collector);
  server.is_recording = false;
  tn_link_send_message(&server.writer, &over);
}

static void answer_list(TnMessage *reply) {
  size_t count;
  TnTarget *targets = tn_target_list(&count);
  tn_message_code_outcome(reply, true, NULL);
  tn_message_code_number(reply, count, 0);
  for (size_t index = 0; index < count; index++)
    tn_message_code_target(reply, &targets[index]);
  free(targets);
}

static bool send_command(TnMessage *request, const TnTarget *target, TnFailure *failure) {
  const char *command = tn_message_code_text(request, NULL);
  const char *text = tn_message_code_text(request, NULL);
  if (command == NULL)
    return fail_to_understand(failure);
  return server.collector != NULL
             ? tn_collector_send(server.collector, command, text, TN_CHANNEL_NONE, failure)
             : tn_control_send(target, command, text, TN_CHANNEL_NONE, failure);
}

/* Before a recording, a request may be about any process; afterwards, about those in it. */
static void answer_about_process(TnMessage *request, TnMessage *reply) {
  TnCollector *collector = server.collector;
  uint32_t pid = (uint32_t)tn_message_code_number(request, 0, UINT32_MAX);
  TnTarget target = {0};
  TnTargetStatus status = {0};
  TnSnapshotTaken taken = {0};
  TnFailure failure;
  bool done = collector == NULL ? tn_target_find(pid, &target, &failure)
                                : request->kind == TN_LINK_SEND ||
                                      tn_collector_choose(collector, pid, &target, &failure);
  if (done && request->kind == TN_LINK_STATUS)
    done = collector != NULL
               ? tn_collector_get_status(collector, &target, &status, TN_CHANNEL_NONE, &failure)
               : tn_control_get_status(&target, &status, TN_CHANNEL_NONE, &failure);
  else if (done && request->kind == TN_LINK_SNAPSHOT)
    done = collector != NULL
               ? tn_collector_take_snapshot(collector, &target, &taken, TN_CHANNEL_NONE, &failure)
               : tn_control_take_snapshot(&target, &taken, TN_CHANNEL_NONE, &failure);
  else if (done && request->kind == TN_LINK_SEND)
    done = send_command(request, &target, &failure);
  tn_message_code_outcome(reply, done, &failure);
  if (request->kind == TN_LINK_FIND)
    tn_message_code_target(reply, &target);
  else if (request->kind == TN_LINK_STATUS)
    tn_message_code_status(reply, &status);
  else if (request->kind == TN_LINK_SNAPSHOT)
    tn_message_code_snapshot(reply, &taken);
}

/* Tenure sends the next only after the reply, so these come in order. */
static void answer_input(const TnMessage *request, TnMessage *reply) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  if (request->bytes.length == 0)
    tn_relay_end_input(&server.relay);
  else
    tn_write_all(server.relay.input, request->bytes.data, request->bytes.length);
  pthread_mutex_unlock(&lock);
  tn_message_code_outcome(reply, true, NULL);
}

static void *answer(void *data) {
  TnMessage *request = data;
  TnMessage reply = {TN_LINK_REPLY, request->id};
  if (request->kind == TN_LINK_START) {
    record(request, &reply);
  } else {
    if (request->kind == TN_LINK_LIST)
      answer_list(&reply);
    else if (request->kind == TN_LINK_INPUT)
      answer_input(request, &reply);
    else
      answer_about_process(request, &reply);
    tn_link_send_message(&server.writer, &reply);
  }
  tn_message_clear(request);
  free(request);
  return NULL;
}

static void pass_signal(TnCollector *collector, const TnMessage *notice) {
  pthread_mutex_lock(&collector->streams.lock);
  if (collector->launched && !collector->exited)
    tn_relay_signal(collector->pid, (int)notice->id, notice->kind == TN_LINK_SIGNAL_GROUP);
  pthread_mutex_unlock(&collector->streams.lock);
}

static void heed(const TnMessage *notice) {
  TnCollector *collector = server.collector;
  if (collector == NULL)
    return;
  if (notice->kind == TN_LINK_STOP)
    tn_collector_stop(collector);
  else if (notice->kind == TN_LINK_TERMINATE)
    tn_collector_terminate(collector, notice->id != 0);
  else if (notice->kind == TN_LINK_SIGNAL || notice->kind == TN_LINK_SIGNAL_GROUP)
    pass_signal(collector, notice);
  else if (notice->kind == TN_LINK_CUT)
    tn_streams_cut(&collector->streams, notice->id);
  else if (notice->kind == TN_LINK_OUTPUT_TAKEN)
    server.untaken_outputs--;
}

static ptrdiff_t read_link(void *unused, void *data, size_t size) {
  ptrdiff_t got = read(server.relay.link_input, data, (unsigned)size);
  server.silent_ms = 0;
  return got;
}

/* Requests may take long, so each gets a thread. */
static void *receive(void *unused) {
  for (TnMessage message; tn_link_receive(read_link, NULL, &message);) {
    if (message.kind < TN_LINK_LIST || message.kind > TN_LINK_INPUT) {
      heed(&message);
      tn_message_clear(&message);
      continue;
    }
    TnMessage *request = malloc(sizeof *request);
    if (request == NULL || !start_thread(answer, memcpy(request, &message, sizeof message))) {
      free(request);
      break;
    }
  }
  server.has_ended = true;
  return NULL;
}

static void *send_pulses(void *unused) {
  while (tn_link_send(&server.writer, TN_LINK_PULSE, 0, NULL, 0))
    for (int half = 0; half < 2; half++)
      sleep_ms(TN_LINK_PULSE_MS / 2); /* usleep need not take a whole second. */
  server.has_ended = true;
  return NULL;
}

/* Other threads may be stuck on a dead link. Exiting frees the program of them. */
static _Noreturn void watch_link(void) {
  while (!server.has_ended && !tn_launch_was_interrupted() &&
         atomic_fetch_add(&server.silent_ms, LOOK_INTERVAL_MS) < TN_LINK_SILENCE_MS)
    sleep_ms(LOOK_INTERVAL_MS);
  if (server.collector != NULL)
    tn_collector_stop(server.collector);
  for (int waited_ms = 0; server.is_recording && waited_ms < WIND_UP_MS; waited_ms++)
    sleep_ms(1);
  tn_relay_leave();
  _exit(0);
}

int tn_server_run(const char *program) {
  static const char GREETING[] = TN_LINK_GREETING TN_VERSION "\n";
  if (tn_relay_is_terminal(STDIN_FILENO) || tn_relay_is_terminal(STDOUT_FILENO)) {
    tn_console_say(program, "%s is for \"tenure --via\", and cannot use a terminal; leave out -t",
                   TN_LINK_VERB);
    return 2;
  }
  if (!tn_relay_open(&server.relay)) {
    tn_console_say(program, "Cannot make pipes: %s", strerror(errno));
    return 1;
  }
  tn_relay_ignore_transport_signals();
  tn_launch_catch_interrupts();
  server.writer.output = server.relay.link_output;
  tn_write_all(server.writer.output, GREETING, sizeof GREETING - 1);
  start_thread(receive, NULL);
  start_thread(send_pulses, NULL);
  watch_link();
}
