/* The environment variables that make a .NET process load the profiler. */
#pragma once

#include "collector/target.h"
#include "journal/settings.h"

enum { TN_VARIABLES_MOST = 48 };

typedef struct {
  char *list[TN_VARIABLES_MOST]; /* NAME=VALUE to set and NAME to unset; NULL-terminated. */
  char library[TN_PATH_SIZE + 32];
  char settings[TN_SETTINGS_TEXT_SIZE];
} TnVariables;

bool tn_variables_init(TnVariables *self, const TnSettings *settings, TnFailure *failure);
