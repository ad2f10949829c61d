/* What the user is looking at. The window's chips, the command line's filters and a row's link
 * are all selections. */
#pragma once

#include "store/recording.h"

/* What is counted. */
typedef enum {
  TN_MEASURE_ALLOCATED, /* in the time range; estimates if only samples were recorded */
  TN_MEASURE_LIVE,      /* allocated in the time range, and not freed by its end */
  TN_MEASURE_SNAPSHOT,  /* in the selected snapshot, and allocated in the time range */
  TN_MEASURE_RELOCATED,
  TN_MEASURE_FINALIZED, /* critical ones included */
  TN_MEASURE_CRITICAL_FINALIZED,
  TN_MEASURE_HANDLES,
  TN_MEASURE_SURVIVING_HANDLES,
  TN_MEASURE_DESTROYED_HANDLES,
  TN_MEASURE_COMPILED,
  TN_MEASURE_ASSEMBLIES,
  TN_MEASURE_CALLS,
  TN_MEASURE_CPU_SAMPLES,
  TN_MEASURE_BLOCKED, /* the part of the calls' time that was spent off the processor */
  TN_N_MEASURES
} TnMeasure;

typedef enum {
  TN_FATE_FREED,
  TN_FATE_SURVIVING,   /* not freed, and past generation 0 */
  TN_FATE_UNCOLLECTED, /* not freed, and still in generation 0 */
} TnFate;

/* Ranges include their start and exclude their end. */
typedef enum {
  TN_FACET_NONE,
  TN_FACET_MEASURE,
  TN_FACET_START_NS,
  TN_FACET_END_NS,
  TN_FACET_MIN_SIZE,
  TN_FACET_MAX_SIZE,
  TN_FACET_MIN_AGE_NS, /* age when freed, or else at the range's end or the snapshot */
  TN_FACET_MAX_AGE_NS,
  TN_FACET_MIN_ADDRESS, /* of live objects, or a snapshot's */
  TN_FACET_MAX_ADDRESS,
  TN_FACET_GENERATION, /* when freed, moved or seen in a snapshot, or else at the end */
  TN_FACET_THREAD,     /* the system's id */
  TN_FACET_STACK,      /* stacks that start with the same method names as this one */
  TN_FACET_SNAPSHOT,   /* the last, if not set */
  TN_FACET_NEW_SINCE,  /* allocated after this snapshot */
  TN_FACET_OBJECT,     /* the address of an object of the snapshot */
  TN_FACET_FINALIZABLE,
  TN_FACET_FATE,
  /* Lists of names or globs. '!' before one excludes, and the last that matches decides. */
  TN_FACET_TYPE,
  TN_FACET_FUNCTION, /* anywhere on the stack; "assembly:NAME" matches by module */
  TN_N_FACETS
} TnFacet;

typedef struct TnSelection TnSelection;

TnSelection *tn_selection_new(void);
TnSelection *tn_selection_copy(const TnSelection *self);
void tn_selection_free(TnSelection *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnSelection, tn_selection_free)

gboolean tn_selection_equal(const TnSelection *self, const TnSelection *other);
gboolean tn_selection_is_empty(const TnSelection *self);
gboolean tn_selection_has(const TnSelection *self, TnFacet facet);
gint64 tn_selection_get(const TnSelection *self, TnFacet facet, gint64 fallback);
void tn_selection_set(TnSelection *self, TnFacet facet, gint64 value);
void tn_selection_unset(TnSelection *self, TnFacet facet);
/* Whether the time range holds this moment. An unknown one counts as the start. */
gboolean tn_selection_has_time(const TnSelection *self, gint64 time_ns);
/* NULL if there are none. */
const char *const *tn_selection_get_patterns(const TnSelection *self, TnFacet facet);
void tn_selection_add_pattern(TnSelection *self, TnFacet facet, const char *pattern);

/* How a report is shown, as opposed to what it shows: see TnOption. A NULL `value` unsets. */
const char *tn_selection_get_option(const TnSelection *self, const char *key);
void tn_selection_set_option(TnSelection *self, const char *key, const char *value);

/* Takes over every facet and option that `link` has. */
void tn_selection_merge(TnSelection *self, const TnSelection *link);

/* Whether the patterns of TN_FACET_FUNCTION name this function, and do not exclude it. */
gboolean tn_selection_matches_function(const TnSelection *self, const TnFunction *function);

/* Sets a facet from what a user typed: "85 kB", "gen2", "1.5s" or a mark's text. */
gboolean tn_selection_parse(TnSelection *self, TnFacet facet, const char *text,
                            TnRecording *recording, GError **error);

/* A chip is a facet, or the two facets of a range, in words. */
typedef struct {
  TnFacet facet;
  char *label;
} TnChip;

/* A GArray of TnChip. */
GArray *tn_selection_list_chips(const TnSelection *self, TnRecording *recording);
void tn_selection_remove_chip(TnSelection *self, TnFacet facet);

/* Everything that an analysis is asked with. */
typedef struct {
  TnRecording *recording;
  TnRecording *baseline; /* the older recording of a comparison, or NULL */
  const TnSelection *selection;
  GCancellable *cancellable;
} TnQuery;

/* The selected measure, or else the most telling one that the recording has. */
TnMeasure tn_query_get_measure(const TnQuery *query);
/* The selected snapshot; fails if there is no such one. */
const TnSnapshotInfo *tn_query_get_snapshot(const TnQuery *query, GError **error);
const TnSnapshotInfo *tn_recording_find_snapshot(TnRecording *recording, gint64 number,
                                                 GError **error);

/* A sentence on the first type or method pattern that names nothing in the recording, with a near
 * name if there is one; NULL if all match. */
char *tn_query_explain_unmatched(const TnQuery *query);
