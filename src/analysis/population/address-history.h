/* What lay where throughout the run, from a sample of the addresses. */
#pragma once

#include "analysis/facts.h"
#include "analysis/population/address-map.h"

#define TN_STAY_UNIT_BYTES 1024

/* An object's time at one address. It stands for a part of the map, in TN_STAY_UNIT_BYTES. */
typedef struct {
  guint32 first_unit, n_units;
  TnTick since_tick, end_tick; /* `end_tick` is n_ticks if it stayed to the end */
  TnTypeId type;               /* a group */
} TnStay;

typedef struct {
  guint64 address;
  TnSiteId site;
  TnTick tick; /* of its allocation */
  guint8 stride_log2;
} TnStayDetail;

typedef struct {
  const TnNames *names;
  const TnOutline *outline;
  gint64 end_ns;
  gboolean is_narrowed;
  GArray *stays, *details; /* in step */
  GArray *map;
  GArray *ranges; /* the TnHeapRanges at the end of the selected time, by address */

  /* By group: what was allocated in the selected time or, for TN_MEASURE_LIVE, is left of it. */
  TnMeasure measure;
  TnWeight *by_type;
  TnWeight total;
  double *mean_bytes_by_type; /* in the heap, over the whole run */
} TnAddressHistory;

/* A row for each type. The table keeps the history, which obeys all of the selection but its time;
 * with `range_only`, it holds what was allocated in that. */
TnTable *tn_address_history_new_table(const TnQuery *query, gboolean range_only, GError **error);
const TnAddressHistory *tn_address_history_from_table(const TnTable *table);
