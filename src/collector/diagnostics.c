#include "collector/diagnostics.h"

#include "base/utf16.h"
#include "system/words.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* Numbers go over the socket little-endian, as they lie in memory on every machine we run on. */
typedef struct {
  char magic[14];
  uint16_t size;
  uint8_t command_set;
  uint8_t command;
  uint16_t reserved;
} Header;

typedef struct {
  Header header;
  uint8_t payload[UINT16_MAX - sizeof(Header)];
  size_t size;
  size_t position;
  bool broken; /* Something did not fit, or was not there to read. */
} Message;

enum {
  COMMAND_STOP_TRACING = 0x0201,
  COMMAND_COLLECT_TRACING_2 = 0x0203,
  COMMAND_ATTACH_PROFILER = 0x0301,
  COMMAND_PROCESS_INFO_2 = 0x0404,
};
enum { SET_OF_REPLIES = 0xFF, REPLY_OK = 0x00, FORMAT_NETTRACE = 1 };

#define RESULT_UNKNOWN_COMMAND 0x80131385U
#define RESULT_NOT_SUPPORTED 0x80131515U
#define RESULT_PROFILER_ALREADY_ACTIVE 0x8013136AU
#define RESULT_NOT_YET_AVAILABLE 0x8013135BU
#define RESULT_RUNTIME_UNINITIALIZED 0x80131371U
#define RESULT_FAILED 0x80004005U
#define RESULT_MODULE_NOT_FOUND 0x8007007EU

static const char MAGIC[14] = "DOTNET_IPC_V1";

static void put(Message *message, const void *data, size_t size) {
  message->broken |= size > sizeof message->payload - message->size;
  if (message->broken)
    return;
  memcpy(message->payload + message->size, data, size);
  message->size += size;
}

static void put_u32(Message *message, uint32_t value) {
  put(message, &value, sizeof value);
}

static void put_unit(Message *message, uint32_t unit) {
  put(message, &(uint16_t){(uint16_t)unit}, sizeof(uint16_t));
}

static void put_string(Message *message, const char *text) {
  size_t start = message->size;
  put_u32(message, 0);
  while (*text != '\0') {
    uint16_t pair[2];
    size_t count = tn_utf16_take_character(&text, pair);
    for (size_t index = 0; index < count; index++)
      put_unit(message, pair[index]);
  }
  put_unit(message, 0);
  uint32_t units = (uint32_t)((message->size - start - sizeof units) / sizeof(uint16_t));
  if (!message->broken)
    memcpy(message->payload + start, &units, sizeof units);
}

/* Reads into `out`, or skips if it is NULL. */
static void take(Message *message, void *out, size_t size) {
  message->broken |= size > message->size - message->position;
  if (message->broken)
    return;
  if (out != NULL)
    memcpy(out, message->payload + message->position, size);
  message->position += size;
}

static uint32_t take_u32(Message *message) {
  uint32_t value = 0;
  take(message, &value, sizeof value);
  return value;
}

static void take_ascii(Message *message, char *out, size_t size) {
  size_t length = 0;
  for (uint32_t units = take_u32(message); units > 0 && !message->broken; units--) {
    uint16_t unit = 0;
    take(message, &unit, sizeof unit);
    if (length + 1 < size && unit >= ' ' && unit < 0x7F)
      out[length++] = (char)unit;
  }
  out[length] = '\0';
}

static bool send_and_receive(const TnTarget *target, TnChannel channel, int command,
                             Message *message, TnWait wait) {
  Header *header = &message->header;
  *header = (Header){.size = (uint16_t)(sizeof *header + message->size),
                     .command_set = (uint8_t)(command >> 8),
                     .command = (uint8_t)command};
  memcpy(header->magic, MAGIC, sizeof MAGIC);
  errno = E2BIG;
  if (message->broken || !tn_channel_write(channel, message, header->size) ||
      !tn_target_read(target, channel, header, sizeof *header, wait))
    return false;
  errno = EPROTO;
  if (memcmp(header->magic, MAGIC, sizeof MAGIC) != 0 || header->size < sizeof *header ||
      header->command_set != SET_OF_REPLIES)
    return false;
  message->size = header->size - sizeof *header;
  return tn_target_read(target, channel, message->payload, message->size, wait);
}

/* Sends `message` on a new connection and replaces it with the reply. The connection stays open
 * in `continuation`, if that is not NULL. */
static bool exchange(const TnTarget *target, int command, Message *message, TnWait wait,
                     TnChannel *continuation, TnFailure *failure) {
  TnChannel channel = tn_target_connect_diagnostics(target);
  bool answered =
      channel != TN_CHANNEL_NONE && send_and_receive(target, channel, command, message, wait);
  if (!answered)
    tn_target_fail(target, errno, failure);
  if (answered && continuation != NULL)
    *continuation = channel;
  else
    tn_channel_close(&channel);
  return answered;
}

static bool means_starting(uint32_t result) {
  return result == RESULT_NOT_YET_AVAILABLE || result == RESULT_RUNTIME_UNINITIALIZED;
}

static bool check_reply(const TnTarget *target, Message *reply, TnFailure *failure) {
  if (reply->header.command == REPLY_OK)
    return true;
  uint32_t result = take_u32(reply);
  if (means_starting(result))
    return tn_target_fail_as_starting(target, failure);
  if (result == RESULT_UNKNOWN_COMMAND)
    return tn_failure_set(failure, TN_FAILURE_UNSUPPORTED,
                          _("Process %u runs on .NET 5 or older; Tenure needs .NET 8 or later"),
                          target->pid);
  return tn_failure_set(failure, TN_FAILURE_OTHER,
                        _("The runtime of process %u refused (error 0x%08X)"), target->pid, result);
}

bool tn_diagnostics_read_version(TnTarget *target, TnChannel cancel, TnFailure *failure) {
  Message message = {0};
  TnWait wait = {TN_TARGET_PATIENCE_MS, cancel};
  if (!exchange(target, COMMAND_PROCESS_INFO_2, &message, wait, NULL, failure))
    return false;
  /* The runtime fails if the answer, which has the command line, would not fit in 64 KB. */
  if (message.header.command != REPLY_OK &&
      memcmp(message.payload, &(uint32_t){RESULT_FAILED}, sizeof(uint32_t)) == 0)
    return true;
  if (!check_reply(target, &message, failure))
    return false;
  take(&message, NULL, sizeof(uint64_t) + 16); /* The pid and a cookie. */
  /* The version follows the command line, the system, the processor and the entry assembly. */
  for (int string = 0; string < 5; string++)
    take_ascii(&message, target->runtime, sizeof target->runtime);
  target->runtime[strcspn(target->runtime, "+")] = '\0';
  return !message.broken || tn_target_fail(target, EPROTO, failure);
}

static bool fail_to_attach(uint32_t result, TnFailure *failure) {
  static const struct {
    uint32_t result;
    const char *reason;
  } REASONS[] = {
      {RESULT_PROFILER_ALREADY_ACTIVE, N_("it already has another profiler")},
      {RESULT_NOT_SUPPORTED, N_("its runtime takes no profilers")},
      {RESULT_UNKNOWN_COMMAND, N_("its runtime takes no profilers")},
      {RESULT_MODULE_NOT_FOUND, N_("it could not load the profiler library")},
  };
  for (size_t index = 0; index < sizeof REASONS / sizeof *REASONS; index++)
    if (REASONS[index].result == result)
      return tn_failure_set(failure, TN_FAILURE_PROFILER_REFUSED, "%s", _(REASONS[index].reason));
  return tn_failure_set(failure, TN_FAILURE_PROFILER_REFUSED,
                        _("its runtime refused the profiler (error 0x%08X)"), result);
}

bool tn_diagnostics_attach_profiler(const TnTarget *target, const uint8_t class_id[16],
                                    const char *library, TnChannel cancel, TnFailure *failure) {
  Message message = {0};
  put_u32(&message, TN_TARGET_PATIENCE_MS);
  put(&message, class_id, 16);
  put_string(&message, library);
  put_u32(&message, 0); /* No client data. */
  TnWait wait = {TN_TARGET_PATIENCE_MS, cancel};
  if (!exchange(target, COMMAND_ATTACH_PROFILER, &message, wait, NULL, failure))
    return false;
  uint32_t result = take_u32(&message);
  if (means_starting(result))
    return tn_target_fail_as_starting(target, failure);
  return (message.header.command == REPLY_OK && result == 0) || fail_to_attach(result, failure);
}

static void put_provider(Message *message, const char *name, uint64_t keywords, uint32_t level) {
  put(message, &keywords, sizeof keywords);
  put_u32(message, level);
  put_string(message, name);
  put_u32(message, 0); /* No arguments. */
}

static void put_providers(Message *message, const TnEventRequest *request) {
  static const char RUNTIME[] = "Microsoft-Windows-DotNETRuntime";
  size_t count_position = message->size;
  uint32_t count = 1;
  put_u32(message, count);
  TnEventRequest runtime = *request;
  char name[TN_PATH_SIZE];
  uint64_t keywords;
  uint32_t level;
  int length;
  for (const char *next = request->providers != NULL ? request->providers : "";
       sscanf(next, "%4095[^:]:%" SCNx64 ":%" SCNu32 "%n", name, &keywords, &level, &length) == 3;
       next += length + (next[length] == ',')) {
    if (strcasecmp(name, RUNTIME) == 0) {
      runtime.keywords |= keywords;
      runtime.level = level > runtime.level ? level : runtime.level;
    } else {
      put_provider(message, name, keywords, level);
      count++;
    }
  }
  put_provider(message, RUNTIME, runtime.keywords, runtime.level);
  memcpy(message->payload + count_position, &count, sizeof count);
}

TnChannel tn_diagnostics_start_events(const TnTarget *target, const TnEventRequest *request,
                                      uint64_t *session, TnChannel cancel, TnFailure *failure) {
  Message message = {0};
  put_u32(&message, request->buffer_megabytes);
  put_u32(&message, FORMAT_NETTRACE);
  put(&message, &(uint8_t){request->rundown}, 1);
  put_providers(&message, request);
  /* A request for a heap dump is answered only after the dump, however long that takes. */
  TnWait wait = {TN_WAIT_FOREVER, cancel};
  TnChannel stream = TN_CHANNEL_NONE;
  if (exchange(target, COMMAND_COLLECT_TRACING_2, &message, wait, &stream, failure) &&
      check_reply(target, &message, failure)) {
    take(&message, session, sizeof *session);
    if (!message.broken)
      return stream;
    tn_target_fail(target, EPROTO, failure);
  }
  tn_channel_close(&stream);
  return stream;
}

bool tn_diagnostics_stop_events(const TnTarget *target, uint64_t session, TnChannel cancel,
                                TnFailure *failure) {
  Message message = {0};
  put(&message, &session, sizeof session);
  TnWait wait = {TN_WAIT_FOREVER, cancel};
  return exchange(target, COMMAND_STOP_TRACING, &message, wait, NULL, failure) &&
         check_reply(target, &message, failure);
}
