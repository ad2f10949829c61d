/* Applies the records of a log to a model. Versions of the format differ by record, so any mixture
 * of them is read. */
#pragma once

#include "readers/clr-log/log-text.h"
#include "readers/reader.h"

gboolean tn_log_records_read(TnSource *source, TnModel *model, TnLogTextFlags encoding,
                             GError **error);
