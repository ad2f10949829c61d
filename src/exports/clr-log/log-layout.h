/* A recording counts objects but keeps few addresses, so the log's are made up. Each generation
 * has an area, which holds the objects that end in it, in the order that they are freed: the
 * survivors of any collection are then the rest of each area. An object that may be moved has a
 * second place to move to, and back from. */
#pragma once

#include "exports/clr-log/log-schedule.h"

/* Generations 0 to 2, large objects, and those of no generation. */
#define TN_LOG_N_AREAS 5
#define TN_LOG_AREA_UNMAPPED 4

typedef struct {
  guint64 old_address;
  guint64 new_address;
  guint64 length_bytes;
} TnLogMove;

typedef struct TnLogLayout TnLogLayout;

/* `facts` is by kind. NULL if the objects would not fit in a log's addresses. */
TnLogLayout *tn_log_layout_new(const TnOutline *outline, const TnNames *names, TnTickFacts *facts,
                               const TnLogSlot *slots, GError **error);
void tn_log_layout_free(TnLogLayout *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnLogLayout, tn_log_layout_free)

/* Where the objects start that collection `index` frees, or a later one or none. */
guint64 tn_log_layout_get_start(const TnLogLayout *self, guint area, guint32 index);
guint64 tn_log_layout_get_end(const TnLogLayout *self, guint area);
/* What a range of the area should say of a collection's generation sizes; 0 if they are unknown. */
guint64 tn_log_layout_get_area_bytes(const gint64 *generation_bytes, guint area);

/* Whether a cohort ends with no collection to free it. Such are allocated first in their tick, and
 * on top of each other. */
gboolean tn_log_layout_is_overwritten(const TnLogLayout *self, TnTick tick,
                                      const TnTickFact *cohort);
/* The calls below follow the log as it is written. This returns the address of the cohort's first
 * object. */
guint64 tn_log_layout_allocate(TnLogLayout *self, TnTick tick, const TnTickFact *cohort,
                               guint64 *out_stride);
/* Frees the objects of the next collection, and returns its index. */
guint32 tn_log_layout_collect(TnLogLayout *self);

/* These choose up to `count` live objects of a site, and append a TnLogMove for each run. The first
 * returns how many it lacked. */
guint64 tn_log_layout_move(TnLogLayout *self, TnSiteId site, guint64 count, GArray *moves);
void tn_log_layout_choose(TnLogLayout *self, TnSiteId site, guint64 count, GArray *runs);
guint64 tn_log_layout_get_stride(const TnLogLayout *self, TnSiteId site);

void tn_log_layout_begin_snapshot(TnLogLayout *self);
/* The address of a live object like `key` that snapshot `number` has not yet been given. One whose
 * allocation was not recorded gets a place of its own, which it keeps in later snapshots. */
guint64 tn_log_layout_identify(TnLogLayout *self, guint number, TnTick tick, const TnTickFact *key);
