#include "collector/control-client.h"

#include "journal/control.h"
#include "system/text.h"
#include "system/words.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_MARK = 4096 };

/* The profiler is loaded before the runtime can walk its heap. */
enum { STARTING_TRIES = 100, STARTING_RETRY_MS = 25 };

/* A snapshot's pause follows the number of objects, which is unknown beforehand. These rates are
 * those of tests/benchmarks/snapshot.py, whose objects are small, rounded up. */
enum { PAUSE_BASE_NS = 20000000, PAUSE_NS_PER_BYTE = 5 };

/* Byte by byte, because a journal may follow the line. */
static bool read_line(const TnTarget *target, TnChannel channel, char reply[TN_CONTROL_REPLY_SIZE],
                      TnWait wait) {
  size_t length = 0;
  char byte = 0;
  while (tn_target_read(target, channel, &byte, 1, wait) && byte != '\n')
    if (length + 1 < TN_CONTROL_REPLY_SIZE)
      reply[length++] = byte;
  reply[length] = '\0';
  return byte == '\n';
}

static bool fail_as_idle(const TnTarget *target, TnFailure *failure) {
  return tn_failure_set(failure, TN_FAILURE_NOT_RECORDING,
                        _("Process %u (%s) is not being recorded; start with \"tenure attach %u\""),
                        target->pid, target->name, target->pid);
}

static bool check_reply(const TnTarget *target, const char *reply, TnFailure *failure) {
  char code[16] = "";
  int sentence = 0;
  if (strncmp(reply, "ok", 2) == 0)
    return true;
  sscanf(reply, "error %15s %n", code, &sentence);
  if (strcmp(code, TN_CONTROL_ERROR_IDLE) == 0)
    return fail_as_idle(target, failure);
  if (strcmp(code, TN_CONTROL_ERROR_BUSY) == 0)
    return tn_failure_set(failure, TN_FAILURE_ALREADY_RECORDING,
                          _("Process %u (%s) is already being recorded; end that with \"tenure "
                            "control %u stop\""),
                          target->pid, target->name, target->pid);
  return tn_failure_set(failure, TN_FAILURE_OTHER, _("Process %u (%s): %s"), target->pid,
                        target->name, reply + sentence);
}

/* Returns the connection, still open, if the reply is `ok`. */
static TnChannel exchange(const TnTarget *target, const char *command, const char *argument,
                          TnWait wait, char reply[TN_CONTROL_REPLY_SIZE], TnFailure *failure) {
  if (target->control_pipe[0] == '\0') {
    fail_as_idle(target, failure);
    return TN_CHANNEL_NONE;
  }
  char line[TN_CONTROL_LINE_SIZE];
  snprintf(line, sizeof line, "%s%s%s\n", command, argument != NULL ? " " : "",
           argument != NULL ? argument : "");
  TnChannel channel = tn_target_connect_control(target);
  bool answered = channel != TN_CHANNEL_NONE && tn_channel_write(channel, line, strlen(line)) &&
                  read_line(target, channel, reply, wait);
  if (!(answered ? check_reply(target, reply, failure) : tn_target_fail(target, errno, failure)))
    tn_channel_close(&channel);
  return channel;
}

static bool ask(const TnTarget *target, const char *command, const char *argument, TnWait wait,
                char reply[TN_CONTROL_REPLY_SIZE], TnFailure *failure) {
  TnChannel channel = exchange(target, command, argument, wait, reply, failure);
  bool agreed = channel != TN_CHANNEL_NONE;
  tn_channel_close(&channel);
  return agreed;
}

static uint64_t get_number(const char *reply, const char *key, uint64_t otherwise) {
  tn_control_get_number(reply, key, &otherwise);
  return otherwise;
}

bool tn_control_get_status(const TnTarget *target, TnTargetStatus *status, TnChannel cancel,
                           TnFailure *failure) {
  char reply[TN_CONTROL_REPLY_SIZE] = "";
  bool loaded = target->control_pipe[0] != '\0';
  if (loaded && !ask(target, TN_CONTROL_STATUS, NULL, (TnWait){TN_TARGET_PATIENCE_MS, cancel},
                     reply, failure))
    return false;
  uint64_t allocations = get_number(reply, "allocations", TN_RECORD_ALLOCATIONS_OFF);
  uint64_t calls = get_number(reply, "calls", TN_CALLS_ABSENT);
  *status = (TnTargetStatus){
      .loaded = loaded,
      .recording = get_number(reply, "recording", 0) != 0,
      .paused = get_number(reply, "paused", 0) != 0,
      .allocations = allocations < TN_RECORD_ALLOCATIONS_OFF ? (TnRecordAllocations)allocations
                                                             : TN_RECORD_ALLOCATIONS_OFF,
      .calls = calls <= TN_CALLS_ON ? (TnCallState)calls : TN_CALLS_ABSENT,
      .snapshots = (uint32_t)get_number(reply, "snapshots", 0),
      .resident_bytes = get_number(reply, "resident_bytes", target->resident_bytes),
      .heap_bytes = get_number(reply, "heap_bytes", 0),
  };
  uint64_t bytes = status->heap_bytes != 0 ? status->heap_bytes : status->resident_bytes;
  status->expected_pause_ns = PAUSE_BASE_NS + PAUSE_NS_PER_BYTE * bytes;
  return true;
}

bool tn_control_send(const TnTarget *target, const char *command, const char *text,
                     TnChannel cancel, TnFailure *failure) {
  char flat[LONGEST_MARK + 1];
  if (!tn_text_copy(flat, sizeof flat, text != NULL ? text : ""))
    return tn_failure_set(failure, TN_FAILURE_USAGE, _("A mark can be at most %d bytes long"),
                          LONGEST_MARK);
  tn_text_flatten(flat);
  char reply[TN_CONTROL_REPLY_SIZE];
  return ask(target, command, text != NULL ? flat : NULL, (TnWait){TN_TARGET_PATIENCE_MS, cancel},
             reply, failure);
}

bool tn_control_take_snapshot(const TnTarget *target, TnSnapshotTaken *taken, TnChannel cancel,
                              TnFailure *failure) {
  char reply[TN_CONTROL_REPLY_SIZE];
  TnWait wait = {TN_WAIT_FOREVER, cancel};
  for (int tries = 1; !ask(target, TN_CONTROL_SNAPSHOT, NULL, wait, reply, failure); tries++) {
    if (failure->cause != TN_FAILURE_OTHER || !target->is_newborn || tries == STARTING_TRIES)
      return false;
    usleep(STARTING_RETRY_MS * 1000);
  }
  *taken = (TnSnapshotTaken){.number = (uint32_t)get_number(reply, "snapshot", 0),
                             .objects = get_number(reply, "objects", 0),
                             .pause_ns = get_number(reply, "pause_ns", 0)};
  return true;
}

TnChannel tn_control_record(const TnTarget *target, const TnSettings *settings, TnChannel cancel,
                            TnFailure *failure) {
  char text[TN_SETTINGS_TEXT_SIZE];
  char reply[TN_CONTROL_REPLY_SIZE];
  tn_settings_format(settings, '\t', text);
  return exchange(target, TN_CONTROL_RECORD, text, (TnWait){TN_TARGET_PATIENCE_MS, cancel}, reply,
                  failure);
}
