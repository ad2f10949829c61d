/* What became of --include and --exclude in all the processes of an import. Any thread may call. */
#pragma once

#include <glib.h>

typedef struct TnCallFilters TnCallFilters;

TnCallFilters *tn_call_filters_new(void);
void tn_call_filters_free(TnCallFilters *self);

/* The empty pattern stands for the filter as a whole. */
void tn_call_filters_note_pattern(TnCallFilters *self, const char *pattern, gboolean excludes,
                                  gboolean matched);
/* `prefix` and `name` make a pattern that might be suggested. */
void tn_call_filters_offer(TnCallFilters *self, const char *prefix, const char *name);

/* Adds a sentence for each pattern that has matched nothing in any process. */
void tn_call_filters_explain(TnCallFilters *self, GStrvBuilder *sentences);
