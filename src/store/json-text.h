/* UTF-8 text as a JSON string. */
#pragma once

#include <glib.h>

void tn_json_append_text(GString *text, const char *value);
/* For a value that may hold zero bytes. */
void tn_json_append_bytes(GString *text, const char *value, gsize length);
