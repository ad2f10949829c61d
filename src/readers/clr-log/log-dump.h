/* A heap dump is logged before the end of its collection, which alone says what was freed and
 * where the generations now lie. So it is held back until then. */
#pragma once

#include "readers/clr-log/log-names.h"

typedef struct TnLogDump TnLogDump;

TnLogDump *tn_log_dump_new(TnLogDamage *damage, TnLogNames *names);
void tn_log_dump_free(TnLogDump *self);

/* From an `e`, an `r` or an `o`. */
void tn_log_dump_add(TnLogDump *self, const TnLogRecord *record);
/* Says more about the root added last; fails if there is none, or no such kind. */
gboolean tn_log_dump_describe_root(TnLogDump *self, gint64 kind, const char *name);
gboolean tn_log_dump_has_objects(const TnLogDump *self);

/* Hands the dump to the model as a snapshot, and frees it. */
void tn_log_dump_finish(TnLogDump *self, gboolean complete, gint64 pause_ns);
