/* Opens a journal where the settings say, and begins it with who this process is. */
#pragma once

#include "journal/settings.h"
#include "profiler/core/os.h"

static inline bool tn_destination_is_named(const TnSettings *settings) {
  return *settings->socket_path != '\0' || *settings->output_path != '\0';
}

TnOsStream tn_destination_open(const TnSettings *settings);
/* Takes over `stream`. */
bool tn_destination_begin_journal(TnOsStream stream);
