/* What the profiler library parses, outside any runtime. */
#include "profiler/calls/il.h"
#include "profiler/calls/signature.h"
#include "profiler/core/catalog.h"
#include "profiler/event-providers.h"
#include "target.h"

#include "profiler/calls/filter.c"   /* NOLINT(bugprone-suspicious-include) */
#include "profiler/control-server.c" /* NOLINT(bugprone-suspicious-include) */

/* A recorder that records nothing, and opens none of the files and sockets that commands name. */
static bool is_recording;
atomic_int tn_calls_state;

FUZZ_STAND_IN(TnOsStream tn_destination_open(const TnSettings *settings), TN_OS_NO_STREAM)
FUZZ_STAND_IN(uint64_t tn_events_get_heap_bytes(void), UINT64_MAX)
FUZZ_STAND_IN(void tn_calls_switch(TnCallState state), )
FUZZ_STAND_IN(void tn_recorder_stop(void), )
FUZZ_STAND_IN(void tn_recorder_set_paused(bool paused), )
FUZZ_STAND_IN(void tn_recorder_mark(const char *text), g_free(g_strdup(text)))
FUZZ_STAND_IN(bool tn_recorder_take_snapshot(TnSnapshotResult *out), false)
FUZZ_STAND_IN(uint64_t tn_recorder_get_snapshot_count(void), UINT64_MAX)
FUZZ_STAND_IN(int tn_recorder_catch_up(void), 0)
FUZZ_STAND_IN(uint32_t tn_recorder_get_current(void), is_recording)
FUZZ_STAND_IN(TnRecordAllocations tn_recorder_get_allocations(void), TN_RECORD_ALLOCATIONS_OFF)
FUZZ_STAND_IN(bool tn_recorder_is_paused(void), false)

bool tn_recorder_start(const TnSettings *settings, TnOsStream stream, bool at_launch) {
  tn_os_close(stream);
  return true;
}

static void run_control_command(const guint8 *data, gsize size, gconstpointer unused) {
  for (int round = 0; round < 2; round++, is_recording = !is_recording) {
    Request request = {fuzz_open_socket(data, size)};
    serve(&request);
    tn_os_close(request.client);
    g_assert_true(g_str_has_prefix(request.reply, "ok") ||
                  g_str_has_prefix(request.reply, "error "));
  }
}

/* A body that could be wrapped is again a body. */
static void run_il(const guint8 *data, gsize size, gconstpointer unused) {
  TnMethodBody body, wrapped;
  if (!tn_method_body_parse(&body, data, size))
    return;
  TnBuffer probe = {0}, leave = {0}, out = {0}, offsets = {0};
  tn_il_emit(&probe, TN_OP_LDC_I8, 1);
  tn_il_emit(&leave, TN_OP_RET, 0);
  if (tn_method_body_wrap(&body, &(TnWrapping){1, probe, probe, leave, probe, probe}, &out,
                          &offsets) &&
      body.max_stack < G_MAXINT16 && memchr(body.code, 0xfe, body.code_size) == NULL)
    g_assert_true(tn_method_body_parse(&wrapped, out.data, out.length));
  TnBuffer *buffers[] = {&probe, &leave, &out, &offsets};
  for (gsize i = 0; i < G_N_ELEMENTS(buffers); i++)
    tn_buffer_free(buffers[i]);
}

/* The size of a method's signature, the signature, and that of its locals. */
static void run_signature(const guint8 *data, gsize size, gconstpointer unused) {
  if (size == 0 || *data >= size)
    return;
  g_autofree guint8 *method = g_memdup2(data + 1, *data);
  TnSignature signature;
  TnBuffer out = {0};
  if (tn_signature_parse(&signature, method, *data))
    tn_signature_extend_locals(&signature, data + 1 + *data, size - 1 - *data, &out,
                               &(uint16_t){0});
  tn_buffer_free(&out);
}

/* A runtime that only looks at the providers that it is to enable. */
FUZZ_STAND_IN(bool tn_catalog_lock(uint32_t recording), false)
FUZZ_STAND_IN(void tn_catalog_unlock(void), )

static TnResult start_event_session(void *self, uint32_t count, const TnClrProvider *providers,
                                    int32_t rundown, uint64_t *session) {
  for (uint32_t i = 0; i < count; i++)
    g_free(g_utf16_to_utf8(providers[i].name, -1, NULL, NULL, NULL));
  return TN_S_OK;
}

static __typeof__(**tn_clr) clr_functions = {.start_event_session = start_event_session};
TnClr *tn_clr = &(TnClr){&clr_functions};

/* Settings, each on a line, and then an assembly's path and a method's name for the filter. */
static void run_settings(const guint8 *data, gsize size, gconstpointer unused) {
  g_autofree char *text = g_strndup((const char *)data, size);
  g_auto(GStrv) lines = g_strsplit(text, "\n", 8);
  g_autofree TnSettings *settings = g_new0(TnSettings, 1);
  char **line = lines;
  while (*line != NULL && tn_settings_apply(settings, *line))
    line++;
  tn_event_providers_enable(0, settings->providers);
  memset(&filter, 0, sizeof filter);
  filter.whole.glob = "";
  tn_filter_init(settings);
  for (; line[0] != NULL && line[1] != NULL; line++)
    if (tn_filter_begin_assembly(line[0], line[0]) != TN_CHOOSE_NONE &&
        tn_filter_may_choose_in(line[1]))
      tn_filter_chooses(line[1]);
}

const FuzzTarget fuzz_targets[] = {
    {"control-command", run_control_command},
    {"settings", run_settings},
    {"il", run_il},
    {"signature", run_signature},
    {NULL},
};
