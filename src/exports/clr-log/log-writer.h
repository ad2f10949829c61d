/* Writes the lines of a log, and defines its names and stacks. The first failure is kept, and later
 * lines are dropped. */
#pragma once

#include "exports/clr-log/tick-facts.h"
#include "readers/clr-log/log-extension.h"

typedef struct TnLogWriter TnLogWriter;

/* Writes the first lines, and every type, function and stack of frames. */
TnLogWriter *tn_log_writer_new(const TnQuery *query, const TnNames *names, GOutputStream *out);
void tn_log_writer_free(TnLogWriter *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnLogWriter, tn_log_writer_free)

gboolean tn_log_writer_has_failed(const TnLogWriter *self);
gboolean tn_log_writer_finish(TnLogWriter *self, GError **error);

/* Starts a line, which lasts until the next. `fields` is as for tn_log_writer_add. */
void tn_log_writer_line(TnLogWriter *self, char letter, const char *fields, const guint64 *values);
/* One value for each letter of `fields`: d in decimal, x in hexadecimal. */
void tn_log_writer_add(TnLogWriter *self, const char *fields, const guint64 *values);
/* The last field of a `y` or a `z`. */
void tn_log_writer_add_text(TnLogWriter *self, const char *text);
/* `text` may be NULL. */
void tn_log_writer_extension(TnLogWriter *self, TnLogExtension kind, const gint64 *figures,
                             guint n_figures, const char *text);

/* Writes an `i`, if the millisecond is a later one. */
void tn_log_writer_set_time(TnLogWriter *self, gint64 time_ns);
/* `count` of a fact, in a line of Tenure's own. */
void tn_log_writer_fact(TnLogWriter *self, TnFactKind kind, const TnTickFact *fact, guint64 count);
/* An `f` that says which stack needed the innermost function of `site`. */
void tn_log_writer_compilation(TnLogWriter *self, const TnSite *site);

/* The log's ids. A stack of frames keeps its own. This may write a line, so call it first. */
guint64 tn_log_writer_get_allocation_stack(TnLogWriter *self, TnSiteId id);
guint64 tn_log_writer_get_thread(const TnLogWriter *self, TnThreadId thread);

/* The log reserves type 0 and function 0. */
static inline guint64 tn_log_name_id(guint32 id) {
  return (guint64)id + 1;
}
