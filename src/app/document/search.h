/* Finds views, types, methods and marks by a part of their names. Blocks. */
#pragma once

#include "reports/report.h"

typedef struct {
  const char *kind; /* in words */
  char *name;
  const TnReport *view; /* to go to; NULL to stay */
  TnSelection *link;    /* or NULL */
  guint rank;           /* lower is better */
} TnFound;

/* A GArray of TnFound: the best few of each kind. Empty text lists the views. */
GArray *tn_search_everywhere(const TnQuery *query, const char *text);
