#pragma once

#include "readers/reader.h"

/* NULL-terminated. A program that defines it links only the readers that it lists. */
extern const TnReader *const tn_readers[];

/* Fails, saying what Tenure does read, if no reader knows these first bytes. */
const TnReader *tn_reader_recognize(const guint8 *head, gsize length, GError **error);

/* For a file that no reader recognises: what to do, if its name shows it to be one of Visual
 * Studio's unpublished formats; otherwise NULL. */
const char *tn_explain_unreadable(const char *name);
