/* The fields of a payload that become text. */
#pragma once

#include <glib.h>

#include "base/payload.h"

/* Lone surrogates, which .NET strings may hold, are replaced. */
void tn_append_utf16(GString *out, TnPayload text);
char *tn_payload_dup_utf16(TnPayload *self);

/* For the packed form of a GUID; `out` takes 37 bytes. */
void tn_format_guid(const guint8 guid[16], char *out);
