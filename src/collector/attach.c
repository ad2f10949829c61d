#include "collector/attach.h"

#include "collector/background.h"
#include "collector/library.h"
#include "system/text.h"
#include "system/words.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OLDEST_RUNTIME = 8, RUNTIME_WITH_FRAGILE_DUMPS = 8, FIRST_RUNTIME_WITH_SAMPLING = 10 };
enum { SETTLING_COLLECTIONS = 3, FINALIZER_WAIT_MS = 30 };
enum { RETRY_MS = 25, RETRIES = 40 };
enum { LEVEL_INFORMATIONAL = 4, LEVEL_VERBOSE = 5 };

/* The runtime drops what does not fit, and cannot be made to wait. It takes only what it uses. */
enum { EVENT_BUFFER_MEGABYTES = 8192 };

/* Keywords of Microsoft-Windows-DotNETRuntime. */
#define KEYWORD_GC 0x1ULL
#define KEYWORDS_CODE_NAMES 0x18ULL
#define KEYWORDS_HEAP_DUMP 0x1180000ULL
#define KEYWORD_HEAP_COLLECT 0x800000ULL
#define KEYWORD_ALLOCATION_SAMPLING 0x80000000000ULL

static long get_major_version(const TnTarget *target) {
  return strtol(target->runtime, NULL, 10);
}

static bool check_version(TnTarget *target, TnChannel cancel, TnFailure *failure) {
  if (!tn_diagnostics_read_version(target, cancel, failure))
    return false;
  long major = get_major_version(target);
  return major == 0 || major >= OLDEST_RUNTIME ||
         tn_failure_set(failure, TN_FAILURE_UNSUPPORTED,
                        _("Process %u (%s) runs on .NET %s; Tenure needs .NET 8 or later"),
                        target->pid, target->name, target->runtime);
}

static bool load_profiler(TnTarget *target, TnChannel cancel, TnFailure *failure) {
  static const uint8_t CLASS_ID[] = TN_PROFILER_CLSID_BYTES;
  if (target->bars_profilers)
    return tn_failure_set(failure, TN_FAILURE_PROFILER_REFUSED, _("it has profilers turned off"));
  TnLibraryOffer offer;
  if (!tn_library_offer(target, &offer, failure))
    return false;
  bool loaded = tn_diagnostics_attach_profiler(target, CLASS_ID, offer.path, cancel, failure);
  tn_library_withdraw(&offer);
  /* A refusal means nothing if another Tenure has just got there first. */
  TnTarget now;
  if (tn_target_describe(target->pid, &now) && now.control_pipe[0] != '\0') {
    memcpy(target->control_pipe, now.control_pipe, sizeof now.control_pipe);
    return true;
  }
  return loaded && tn_failure_set(failure, TN_FAILURE_PROFILER_REFUSED,
                                  _("the profiler's control pipe is out of reach"));
}

static bool start_journal(const TnRecordOptions *options, TnAttachment *self, TnChannel cancel,
                          TnFailure *failure) {
  if (self->target.control_pipe[0] == '\0' && !(check_version(&self->target, cancel, failure) &&
                                                load_profiler(&self->target, cancel, failure)))
    return false;
  TnSettings settings = options->settings;
  if (options->verb == TN_VERB_SNAPSHOT)
    settings.allocations = TN_RECORD_ALLOCATIONS_OFF;
  else if (settings.allocations == TN_RECORD_ALLOCATIONS_EXACT)
    settings.allocations = TN_RECORD_ALLOCATIONS_SAMPLED;
  self->stream = tn_control_record(&self->target, &settings, cancel, failure);
  return self->stream != TN_CHANNEL_NONE;
}

static bool needs_library(const TnSettings *settings) {
  return settings->paused || settings->snapshot_at_exit || settings->snapshot_heap_bytes != 0 ||
         settings->string_values;
}

static void *discard_events(void *channel) {
  char events[4096];
  TnWait wait = {TN_WAIT_FOREVER, TN_CHANNEL_NONE};
  while (tn_channel_read(*(TnChannel *)channel, events, sizeof events, wait) > 0)
    continue;
  return NULL;
}

/* Starting a session with this keyword forces a collection, which dumps the heap to every session
 * that listens. This one does not, so that all dumps go into the one stream. */
static bool force_collection(const TnTarget *target, TnChannel cancel, TnFailure *failure) {
  TnEventRequest request = {
      .keywords = KEYWORD_HEAP_COLLECT, .level = LEVEL_INFORMATIONAL, .buffer_megabytes = 1};
  uint64_t session;
  TnChannel unused = tn_diagnostics_start_events(target, &request, &session, cancel, failure);
  if (unused == TN_CHANNEL_NONE)
    return false;
  /* On Windows a session does not stop until all that it has sent is read. */
  TnBackground reader;
  bool is_read = tn_background_start_joinable(&reader, discard_events, &unused);
  bool forced = tn_diagnostics_stop_events(target, session, cancel, failure);
  tn_channel_cut(unused);
  if (is_read)
    tn_background_join(reader);
  tn_channel_close(&unused);
  return forced;
}

static bool fail_as_fragile(const TnTarget *target, const char *remedy, TnFailure *failure) {
  return tn_failure_set(failure, TN_FAILURE_UNSUPPORTED,
                        _("On .NET 8, a snapshot through EventPipe during a recording could crash "
                          "process %u (%s); %s"),
                        target->pid, target->name, remedy);
}

/* .NET 8 crashes in a heap dump whose collection frees an unloaded assembly that has statics. So
 * collections without a dump go first, unless the profiler is recording: it guards every dump. */
static bool settle_unloads(const TnTarget *target, TnChannel cancel, TnFailure *failure) {
  TnTargetStatus status;
  if (!tn_control_get_status(target, &status, cancel, failure))
    return false;
  for (int count = 0; !status.recording && count < SETTLING_COLLECTIONS; count++) {
    if (!force_collection(target, cancel, failure))
      return false;
    usleep(FINALIZER_WAIT_MS * 1000);
  }
  return true;
}

static TnEventRequest choose_events(const TnRecordOptions *options, const TnAttachment *self) {
  TnEventRequest request = {.keywords = KEYWORD_GC | (self->can_dump ? KEYWORDS_HEAP_DUMP : 0),
                            .level = LEVEL_INFORMATIONAL,
                            .buffer_megabytes = EVENT_BUFFER_MEGABYTES,
                            .rundown = self->names_come_last,
                            .providers = options->settings.providers};
  if (!self->names_come_last)
    return request;
  request.keywords |= KEYWORDS_CODE_NAMES;
  if (get_major_version(&self->target) >= FIRST_RUNTIME_WITH_SAMPLING)
    request.keywords |= KEYWORD_ALLOCATION_SAMPLING;
  else
    request.level = LEVEL_VERBOSE; /* Brings allocation ticks. */
  return request;
}

static bool start_events(const TnRecordOptions *options, TnAttachment *self, TnChannel cancel,
                         TnFailure *failure) {
  TnTarget *target = &self->target;
  if (needs_library(&options->settings))
    return tn_failure_set(failure, TN_FAILURE_OTHER,
                          _("Process %u (%s) is read through EventPipe because %s, so leave out "
                            "--paused, --snapshot-at-exit, --snapshot-at-heap and --string-values"),
                          target->pid, target->name,
                          options->event_pipe ? _("you asked for that") : self->why_events);
  if (!check_version(target, cancel, failure))
    return false;
  /* It would take a session, and then send nothing. */
  if (target->is_starting)
    return tn_target_fail_as_starting(target, failure);
  bool is_snapshot = options->verb == TN_VERB_SNAPSHOT;
  bool is_fragile = get_major_version(target) <= RUNTIME_WITH_FRAGILE_DUMPS; /* or unknown */
  self->uses_events = true;
  self->can_dump = is_snapshot || !is_fragile;
  self->names_come_last =
      !is_snapshot && options->settings.allocations != TN_RECORD_ALLOCATIONS_OFF;
  if (!self->can_dump && options->settings.snapshot_interval_ms != 0)
    return fail_as_fragile(target, _("leave out --snapshot-every"), failure);
  if (is_fragile && is_snapshot && !settle_unloads(target, cancel, failure))
    return false;
  TnEventRequest request = choose_events(options, self);
  self->stream =
      tn_diagnostics_start_events(target, &request, &self->event_session, cancel, failure);
  return self->stream != TN_CHANNEL_NONE;
}

static bool attach_once(const TnRecordOptions *options, TnAttachment *self, TnChannel cancel,
                        TnFailure *failure) {
  *self = (TnAttachment){.stream = TN_CHANNEL_NONE};
  if (!tn_target_find(options->pid, &self->target, failure))
    return false;
  if (options->event_pipe)
    return start_events(options, self, cancel, failure);
  if (start_journal(options, self, cancel, failure))
    return true;
  bool is_busy =
      options->verb == TN_VERB_SNAPSHOT && failure->cause == TN_FAILURE_ALREADY_RECORDING;
  if (!is_busy && failure->cause != TN_FAILURE_PROFILER_REFUSED)
    return false;
  tn_text_copy(self->why_events, sizeof self->why_events,
               is_busy ? _("it is already being recorded") : failure->message);
  return start_events(options, self, cancel, failure);
}

static bool is_starting(const TnTarget *target, TnFailureCause cause) {
  return cause == TN_FAILURE_STARTING ||
         (target->is_newborn && (cause == TN_FAILURE_NOT_DOTNET || cause == TN_FAILURE_NO_SOCKET));
}

bool tn_attach(const TnRecordOptions *options, TnAttachment *self, TnChannel cancel,
               TnFailure *failure) {
  for (int retries = RETRIES; !attach_once(options, self, cancel, failure); retries--) {
    if (retries == 0 || !is_starting(&self->target, failure->cause))
      return false;
    usleep(RETRY_MS * 1000);
  }
  return true;
}

bool tn_attachment_dump_heap(const TnAttachment *self, TnChannel cancel, TnFailure *failure) {
  return self->can_dump
             ? force_collection(&self->target, cancel, failure)
             : fail_as_fragile(&self->target, _("use \"tenure snapshot\" by itself"), failure);
}
