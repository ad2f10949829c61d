/* The names and fields of the runtime's own events, which traces do not describe. The names are
 * those that PerfView shows. */
#pragma once

#include <glib.h>

typedef enum {
  TN_PROVIDER_OTHER,
  TN_PROVIDER_RUNTIME,
  TN_PROVIDER_RUNDOWN,
  TN_PROVIDER_PRIVATE,
  TN_PROVIDER_SAMPLER,
  TN_PROVIDER_EVENT_PIPE,
} TnProvider;

typedef struct {
  guint16 id;
  const char *name;
  const char *layout;
  guint8 min_version;
} TnKnownEvent;

/* `text` is a name or a GUID, in any letter case and with or without braces. */
TnProvider tn_provider_find(const char *text);
const char *tn_provider_get_name(TnProvider provider);
/* NULL if it is unknown. */
const TnKnownEvent *tn_provider_find_event(TnProvider provider, guint id, guint version);
