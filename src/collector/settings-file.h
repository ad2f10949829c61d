/* The text of a settings file: a line for each option, as NAME = VALUE or just NAME. */
#pragma once

#include "system/failure.h"

#include <stddef.h>

/* Fails with TN_FAILURE_USAGE. */
bool tn_settings_file_read(const char *path, char *text, size_t size, TnFailure *failure);

/* Takes the next line that says something from `*text`, and counts lines. `value` is NULL if there
 * is none. Returns false at the end. */
bool tn_settings_file_next(char **text, int *line_number, char **name, char **value);
