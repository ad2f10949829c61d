/* CLR Profiler's leak report: for each type that has more objects in one snapshot than in an
 * earlier one, how the new ones are held, and who allocated them. */
#pragma once

#include "analysis/table.h"

enum {
  TN_LEAKS_TYPE,
  TN_LEAKS_OLD_OBJECTS,
  TN_LEAKS_OLD_BYTES,
  TN_LEAKS_NEW_OBJECTS,
  TN_LEAKS_NEW_BYTES,
  TN_LEAKS_OBJECTS_DELTA,
  TN_LEAKS_BYTES_DELTA,
  TN_LEAKS_EXAMPLES,
};

/* The first new object, then one for each of up to five holders at which a path leaves its path. */
enum {
  TN_LEAK_EXAMPLE_ADDRESS,
  TN_LEAK_EXAMPLE_DIVERGES_AT,
  TN_LEAK_EXAMPLE_PATH,
  TN_LEAK_EXAMPLE_FRAMES
};

/* Compares the selected snapshot with that of TN_FACET_NEW_SINCE, or else the one before it. */
TnTable *tn_leak_paths_new_table(const TnQuery *query, GError **error);
