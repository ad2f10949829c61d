/* Gives the model the heap's ranges and, if asked, each collection's survivors.
 *
 * A blocking collection reports the ranges after its start, then its survivors, then the ranges
 * again before its end. A background one reports survivors only in its last pause, by a walk of
 * the whole heap as it is then; so to the model it is a full collection within that pause. */
#pragma once

#include "base/payload.h"
#include "readers/clr-events/decoder.h"

typedef struct {
  TnModel *model;
  gboolean follows_objects;
  GArray *ranges; /* those of the report under way */
  enum {
    TN_FOLLOWER_IDLE,
    TN_FOLLOWER_STARTED, /* a blocking collection has yet to report its ranges */
    TN_FOLLOWER_BLOCKING,
    TN_FOLLOWER_BACKGROUND,
  } state;
  int generation;
  gboolean in_background; /* a background collection has yet to report its survivors */
} TnRangeFollower;

void tn_range_follower_init(TnRangeFollower *self, TnModel *model, gboolean follows_objects);
void tn_range_follower_clear(TnRangeFollower *self);
void tn_range_follower_feed(TnRangeFollower *self, const TnClrEvent *event, TnPayload *payload);
/* Ends the model's open collection, if there is one. */
void tn_range_follower_settle(TnRangeFollower *self);
