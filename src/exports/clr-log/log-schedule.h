/* Collections are stored with their times, and their effects with ticks. This pairs them. */
#pragma once

#include "exports/clr-log/tick-facts.h"

/* A collection is written as its tick begins. */
typedef struct {
  const TnCollection *figures;
  TnTick tick;
} TnLogSlot;

/* Returns a slot for each collection, in order of their ends. `facts` is by kind. */
TnLogSlot *tn_log_schedule_collections(TnRecording *recording, const TnTickFacts *facts);
