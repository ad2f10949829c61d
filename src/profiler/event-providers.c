#include "profiler/event-providers.h"

#include "base/utf16.h"
#include "journal/settings.h"
#include "profiler/core/catalog.h"
#include "profiler/core/map.h"
#include "profiler/core/output.h"
#include "profiler/recorder.h"

#include <stdlib.h>

/* The runtime's own, and as many as the setting can name. */
enum { MAX_PROVIDERS = 1 + TN_SETTINGS_PATH_SIZE / 2 };
enum { MAX_NAME_CHARS = 256, LEVEL_VERBOSE = 5 };

static const TnChar16 runtime_name[] = u"" TN_JOURNAL_RUNTIME_PROVIDER_NAME;
static atomic_uintptr_t runtime_provider;
static uint64_t sessions[2], enabled_keywords; /* The second session is for added keywords. */

/* Guarded by the catalog's lock. */
static TnMap ids, described_events;
static uint32_t provider_count;

typedef struct {
  const TnClrProvider *providers;
  uint32_t count;
  uint64_t *session;
} Request;

/* Starting or stopping a session may run managed code. The runtime then counts the thread as its
 * own, and refuses most of its calls outside callbacks. So each gets a thread that then ends. */
static void *start_on_own_thread(void *data) {
  const Request *request = data;
  if (TN_CALL(tn_clr, start_event_session, request->count, request->providers, false,
              request->session) < 0)
    *request->session = 0;
  return NULL;
}

static void *stop_on_own_thread(void *unused) {
  for (size_t i = sizeof sessions / sizeof *sessions; i-- > 0; sessions[i] = 0) {
    if (sessions[i] != 0)
      TN_CALL(tn_clr, stop_event_session, sessions[i]);
  }
  enabled_keywords = 0;
  return NULL;
}

static bool start_session(Request request) {
  if (*request.session != 0 || !tn_os_run_on_new_thread(start_on_own_thread, &request) ||
      *request.session == 0)
    return false;
  enabled_keywords |= request.providers[0].keywords;
  return true;
}

void tn_event_providers_disable(void) {
  if (sessions[0] != 0)
    tn_os_run_on_new_thread(stop_on_own_thread, NULL);
}

bool tn_event_providers_add_keyword(uint64_t keyword) {
  TnClrProvider provider = {runtime_name, keyword, LEVEL_VERBOSE};
  return (enabled_keywords & keyword) != 0 || start_session((Request){&provider, 1, &sessions[1]});
}

bool tn_event_providers_enable(uint64_t runtime_keywords, const char *others) {
  static TnChar16 names[TN_SETTINGS_PATH_SIZE];
  static TnClrProvider providers[MAX_PROVIDERS];
  providers[0] = (TnClrProvider){runtime_name, runtime_keywords, LEVEL_VERBOSE};
  uint32_t count = 1;
  for (size_t at = 0; others[at] != '\0'; at += others[at] == ',') {
    TnClrProvider provider = {&names[at], UINT64_MAX, LEVEL_VERBOSE};
    const char *next = others + at;
    size_t length = 0;
    while (strchr(":,", *next) == NULL)
      length += tn_utf16_take_character(&next, &names[at + length]);
    names[at + length] = 0;
    char *rest = (char *)next;
    if (*rest == ':')
      provider.keywords = strtoull(rest + 1, &rest, 16);
    if (*rest == ':')
      provider.level = (uint32_t)strtoul(rest + 1, NULL, 10);
    if ((length + 1) * sizeof *names == sizeof runtime_name &&
        memcmp(provider.name, runtime_name, sizeof runtime_name) == 0)
      providers[0].keywords |= provider.keywords;
    else if (length > 0)
      providers[count++] = provider;
    at += strcspn(others + at, ",");
  }
  tn_map_clear(&ids);
  tn_map_clear(&described_events);
  provider_count = 0;
  tn_event_providers_disable(); /* In case there was no thread for it last time. */
  return start_session((Request){providers, count, &sessions[0]});
}

/* Returns the length. */
static size_t get_name(uintptr_t provider, TnChar16 name[MAX_NAME_CHARS]) {
  uint32_t size = 0;
  if (TN_CALL(tn_clr, get_provider_name, provider, MAX_NAME_CHARS, &size, name) < 0 || size == 0 ||
      size > MAX_NAME_CHARS)
    return 0;
  return size - 1;
}

bool tn_event_providers_is_runtime(uintptr_t provider) {
  TnChar16 name[MAX_NAME_CHARS];
  if (runtime_provider == 0 &&
      (get_name(provider, name) + 1) * sizeof *name == sizeof runtime_name &&
      memcmp(name, runtime_name, sizeof runtime_name) == 0)
    runtime_provider = provider;
  return provider == runtime_provider;
}

static uint32_t define_provider(uintptr_t provider) {
  TnChar16 name[MAX_NAME_CHARS];
  TnBuffer text = {0};
  tn_buffer_append_utf16(&text, name, get_name(provider, name));
  tn_output_write(TN_RECORD_PROVIDER, NULL, 0, tn_buffer_get_bytes(&text), text.length);
  tn_buffer_free(&text);
  tn_map_set(&ids, provider, ++provider_count);
  return provider_count;
}

uint32_t tn_event_providers_define(uintptr_t provider, const TnEvent *event, uint32_t version,
                                   const uint8_t *metadata, uint32_t metadata_size) {
  uint32_t id = (uint32_t)tn_map_get(&ids, provider);
  if (id == 0)
    id = define_provider(provider);
  uint64_t key = (uint64_t)id << 40 | (uint64_t)(uint8_t)version << 32 | event->id;
  if (metadata_size > 0 && metadata_size <= TN_MAX_EVENT_SIZE &&
      tn_map_get(&described_events, key) == 0) {
    tn_map_set(&described_events, key, 1);
    tn_output_write(TN_RECORD_EVENT_METADATA, TN_NUMBERS(id, event->id, version), metadata,
                    metadata_size);
  }
  return id;
}

TnResult tn_event_providers_on_created(void *self, uintptr_t provider) {
  if (tn_catalog_lock(tn_recorder_get_current())) {
    tn_map_set(&ids, provider, 0);
    tn_catalog_unlock();
  }
  return TN_S_OK;
}
