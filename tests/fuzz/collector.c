/* What the collector reads: options and their files, and what comes over its sockets and links. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/payload.h"
#include "collector/collector-private.h"
#include "collector/diagnostics.h"
#include "collector/link.h"
#include "collector/options.h"
#include "target.h"

/* What every file and socket holds while a target runs. None of those named is ever opened. */
static TnPayload content;

FUZZ_WRAP(FILE *, fopen64, const char *path, const char *mode) {
  return content.next != NULL ? fmemopen((void *)content.next, tn_payload_left(&content), "r")
                              : __real_fopen64(path, mode);
}

FUZZ_WRAP(int, tn_reach_folder, const TnTarget *target, const char *path) {
  return open(".", O_DIRECTORY | O_CLOEXEC);
}

FUZZ_WRAP(TnChannel, tn_target_connect_diagnostics, const TnTarget *target) {
  return fuzz_open_socket(content.next, tn_payload_left(&content));
}

FUZZ_WRAP(TnChannel, tn_target_connect_control, const TnTarget *target) {
  return __wrap_tn_target_connect_diagnostics(target);
}

FUZZ_WRAP(bool, tn_target_is_ending, const TnTarget *target) {
  return false;
}

/* Arguments with tabs between, a zero byte, and the file that they may name. */
static void run_options(const guint8 *data, gsize size, gconstpointer unused) {
  g_autofree char *line = g_strndup((const char *)data, size);
  g_auto(GStrv) arguments = g_strsplit(line, "\t", -1);
  g_autofree TnRecordOptions *options = g_new0(TnRecordOptions, 1);
  TnFailure failure;
  content = tn_payload_over(data, size);
  tn_payload_text(&content, 1);
  if (*arguments != NULL && tn_record_options_parse(options, arguments, &failure)) {
    /* Whatever the collector takes, the profiler must take too. */
    char text[TN_SETTINGS_TEXT_SIZE];
    const char *end = text + tn_settings_format(&options->settings, '\0', text);
    for (const char *next = text; next < end; next += strlen(next) + 1)
      g_assert_true(tn_settings_apply(&options->settings, next));
  }
  content.next = NULL;
}

static void run_diagnostics(const guint8 *data, gsize size, gconstpointer unused) {
  TnTarget target = {0};
  TnFailure failure;
  g_autofree char *text = g_strndup((const char *)data, size);
  guint64 session = 0;
  content = tn_payload_over(data, size);
  tn_diagnostics_read_version(&target, TN_CHANNEL_NONE, &failure);
  tn_diagnostics_attach_profiler(&target, (guint8[16]){0}, text, TN_CHANNEL_NONE, &failure);
  TnChannel stream = tn_diagnostics_start_events(&target, &(TnEventRequest){.providers = text},
                                                 &session, TN_CHANNEL_NONE, &failure);
  tn_channel_close(&stream);
  tn_diagnostics_stop_events(&target, session, TN_CHANNEL_NONE, &failure);
  content.next = NULL;
}

static void run_control_reply(const guint8 *data, gsize size, gconstpointer unused) {
  TnTarget target = {.control_pipe = "unused"};
  TnFailure failure;
  TnTargetStatus status;
  content = tn_payload_over(data, size);
  if (tn_control_get_status(&target, &status, TN_CHANNEL_NONE, &failure))
    g_assert_true(status.allocations <= TN_RECORD_ALLOCATIONS_OFF && status.calls <= TN_CALLS_ON);
  tn_control_take_snapshot(&target, &(TnSnapshotTaken){0}, TN_CHANNEL_NONE, &failure);
  content.next = NULL;
}

/* Every file of a process under /proc, much of which its owner chooses. */
static void run_process(const guint8 *data, gsize size, gconstpointer unused) {
  TnTarget target;
  TnFailure failure = {0};
  content = tn_payload_over(data, size);
  tn_target_find(getpid(), &target, &failure);
  content.next = NULL;
  const char *texts[] = {target.name, target.command, target.runtime, failure.message};
  for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_assert_true(g_utf8_validate(texts[i], -1, NULL));
    for (const char *at = texts[i]; *at != '\0'; at = g_utf8_next_char(at))
      g_assert_false(g_unichar_iscntrl(g_utf8_get_char(at)));
  }
}

/* All that a message can carry. */
typedef struct {
  TnFailure failure;
  TnTarget target;
  TnTargetStatus status;
  TnSnapshotTaken taken;
  TnExit exit;
  TnRecordOptions options;
  TnCollector collector;
} Cargo;

static void code_cargo(TnMessage *message, guint32 layout, Cargo *cargo) {
  if (layout == 0)
    tn_message_code_outcome(message, false, &cargo->failure);
  else if (layout == 1)
    tn_message_code_target(message, &cargo->target);
  else if (layout == 2)
    tn_message_code_status(message, &cargo->status);
  else if (layout == 3)
    tn_message_code_snapshot(message, &cargo->taken);
  else if (layout == 4)
    tn_message_code_exit(message, &cargo->exit);
  else if (layout == 5)
    tn_message_code_options(message, &cargo->options);
  else if (layout == 6)
    tn_message_code_start(message, &cargo->collector);
  else
    tn_message_code_end(message, &cargo->collector);
}

/* Reads what a message carries, and makes another of that. */
static TnMessage pass_on(TnMessage *received, guint32 layout) {
  g_autofree Cargo *cargo = g_new0(Cargo, 1);
  TnMessage sent = {0};
  code_cargo(received, layout, cargo);
  code_cargo(&sent, layout, cargo);
  free((void *)cargo->options.command);
  free((void *)cargo->options.environment);
  return sent;
}

static ptrdiff_t read_link(void *source, void *data, size_t size) {
  TnPayload piece = tn_payload_take(source, MIN(size, tn_payload_left(source)));
  memcpy(data, piece.next, tn_payload_left(&piece));
  return (ptrdiff_t)tn_payload_left(&piece);
}

/* A message's id stands for its layout. What has been read once passes a link unchanged. */
static void run_link(const guint8 *data, gsize size, gconstpointer unused) {
  TnPayload link = tn_payload_over(data, size);
  for (TnMessage first; tn_link_receive(read_link, &link, &first); tn_message_clear(&first)) {
    TnMessage second = pass_on(&first, first.id);
    second.is_received = true;
    second.cursor = (TnPayload){second.bytes.data, second.bytes.data + second.bytes.length};
    TnMessage third = pass_on(&second, first.id);
    g_assert_cmpmem(second.bytes.data, second.bytes.length, third.bytes.data, third.bytes.length);
    tn_message_clear(&second);
    tn_message_clear(&third);
  }
}

const FuzzTarget fuzz_targets[] = {
    {"options", run_options},
    {"diagnostics", run_diagnostics},
    {"control-reply", run_control_reply},
    {"process", run_process},
    {"link", run_link},
    {NULL},
};
