/* What became of the selected allocations, by type. */
#pragma once

#include "analysis/facts.h"

typedef struct {
  const char *bytes_key, *objects_key;
  const char *title; /* translatable */
  TnFate fate;
  int generation; /* or -1 for any */
} TnOutcome;

/* Shortest life first; ends with a NULL key. */
extern const TnOutcome tn_outcomes[];

/* A row for each type, by falling bytes of the objects that outlived generation 0. */
TnTable *tn_lifetimes_new_table(const TnQuery *query, GError **error);
