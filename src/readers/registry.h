#pragma once

#include "readers/reader.h"

/* Fails, saying what Tenure does read, if no reader knows these first bytes. */
const TnReader *tn_reader_recognize(const guint8 *head, gsize length, GError **error);
