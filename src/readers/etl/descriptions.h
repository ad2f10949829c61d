/* Three ways in which Windows describes an event. */
#pragma once

#include "store/event-layout.h"

/* `provider` and `name` may be NULL. */
typedef void (*TnEtlDescribe)(const char *guid, guint id, guint version, const char *provider,
                              const char *name, const char *layout, gpointer data);

/* A TRACE_EVENT_INFO structure. */
void tn_etl_read_event_info(TnPayload info, TnEtlDescribe describe, gpointer data);
/* The XML of an instrumentation manifest. */
void tn_etl_read_manifest(const char *xml, gsize length, TnEtlDescribe describe, gpointer data);
/* TraceLogging's description. Returns the event's name. */
char *tn_etl_read_schema(TnPayload schema, GString *layout);
