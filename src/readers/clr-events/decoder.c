#include "readers/clr-events/decoder.h"

#include <glib/gi18n.h>

#include "readers/clr-events/allocation-sampler.h"
#include "readers/clr-events/event-ids.h"
#include "readers/clr-events/gc-tracker.h"
#include "readers/clr-events/heap-dump.h"
#include "readers/clr-events/range-follower.h"
#include "readers/clr-events/thread-activity.h"

struct TnClrDecoder {
  TnModel *model;
  TnClrDecoderFlags flags;
  TnSpanWriter spans;
  TnTypeTable types;
  TnGcTracker *collections;
  TnRangeFollower ranges;
  TnAllocationSampler sampler;
  TnThreadActivity activity;
  TnHeapDump *dump;
  gboolean dump_has_gap, dump_has_ended;
  gboolean noted_damage;
};

TnClrDecoder *tn_clr_decoder_new(TnModel *model, TnClrDecoderFlags flags) {
  TnClrDecoder *self = g_new0(TnClrDecoder, 1);
  self->model = model;
  self->flags = flags;
  tn_span_writer_init(&self->spans, model);
  tn_type_table_init(&self->types, model);
  self->collections = tn_gc_tracker_new(model, &self->spans);
  tn_range_follower_init(&self->ranges, model, (flags & TN_CLR_FOLLOW_OBJECTS) != 0);
  tn_thread_activity_init(&self->activity, &self->types, &self->spans);
  return self;
}

static void store_dump(TnClrDecoder *self, gint64 pause_ns) {
  if (self->dump == NULL)
    return;
  if (!tn_heap_dump_store(self->dump, &self->types, pause_ns,
                          self->dump_has_ended && !self->dump_has_gap))
    tn_model_note_loss(self->model, _("Events of a heap snapshot are missing, so it lacks some "
                                      "objects or references."));
  g_clear_pointer(&self->dump, tn_heap_dump_free);
}

void tn_clr_decoder_free(TnClrDecoder *self) {
  tn_range_follower_clear(&self->ranges);
  store_dump(self, TN_UNKNOWN);
  tn_gc_tracker_free(self->collections);
  tn_thread_activity_clear(&self->activity);
  tn_type_table_clear(&self->types);
  tn_span_writer_clear(&self->spans);
  g_free(self);
}

void tn_clr_decoder_set_forcing(TnClrDecoder *self, gboolean forcing) {
  tn_gc_tracker_set_forcing(self->collections, forcing);
}

void tn_clr_decoder_settle(TnClrDecoder *self) {
  tn_range_follower_settle(&self->ranges);
}

void tn_clr_decoder_note_gap(TnClrDecoder *self) {
  self->dump_has_gap = TRUE;
}

void tn_clr_decoder_set_type_finder(TnClrDecoder *self, TnClrFindType find, gpointer data) {
  self->types.find = find;
  self->types.find_data = data;
}

void tn_clr_decoder_set_code_map(TnClrDecoder *self, TnCodeMap *map) {
  self->types.code = map;
}

/* With the dump's keywords on, every blocking collection walks the heap, but only after a full one
 * is every object there alive. */
static void add_to_dump(TnClrDecoder *self, const TnClrEvent *event) {
  TnCollection *collection = tn_gc_tracker_get_blocking(self->collections);
  if (!(self->flags & TN_CLR_TAKE_SNAPSHOTS) || (collection != NULL && collection->generation < 2))
    return;
  if (self->dump == NULL) {
    self->dump = tn_heap_dump_new();
    self->dump_has_ended = FALSE;
  }
  if (collection != NULL && collection->induced && event->id == TN_CLR_BULK_NODE)
    collection->for_snapshot = TRUE;
  tn_heap_dump_add(self->dump, event);
}

static void end_pause(TnClrDecoder *self, const TnClrEvent *event, TnPayload *payload) {
  gint64 start_ns = tn_gc_tracker_get_pause_start(self->collections);
  tn_gc_tracker_feed(self->collections, event, payload);
  if (self->dump_has_ended)
    store_dump(self, start_ns != TN_UNKNOWN ? event->time_ns - start_ns : TN_UNKNOWN);
}

static void dispatch(TnClrDecoder *self, const TnClrEvent *event, TnPayload *payload) {
  switch (event->id) {
  case TN_CLR_ALLOCATION_TICK:
  case TN_CLR_ALLOCATION_SAMPLED:
  case TN_CLR_SAMPLED_OBJECTS_HIGH:
  case TN_CLR_SAMPLED_OBJECTS_LOW:
    if (self->flags & TN_CLR_SAMPLE_ALLOCATIONS)
      tn_allocation_sampler_feed(&self->sampler, &self->types, event, payload);
    return;
  case TN_CLR_BULK_TYPE:
    tn_type_table_describe(&self->types, payload);
    return;
  case TN_CLR_BULK_ROOT:
  case TN_CLR_BULK_DEPENDENT_HANDLE:
  case TN_CLR_BULK_NODE:
  case TN_CLR_BULK_EDGE:
  case TN_CLR_BULK_STATIC:
    add_to_dump(self, event);
    return;
  case TN_CLR_RESTART_END:
    end_pause(self, event, payload);
    return;
  case TN_CLR_GC_START:
    store_dump(self, TN_UNKNOWN);
    self->dump_has_gap = FALSE;
    break;
  case TN_CLR_GC_END:
    self->dump_has_ended = TRUE;
    break;
  default:
    break;
  }
  TnPayload for_ranges = *payload, for_activity = *payload;
  tn_gc_tracker_feed(self->collections, event, payload);
  tn_range_follower_feed(&self->ranges, event, &for_ranges);
  tn_thread_activity_feed(&self->activity, event, &for_activity);
  payload->overrun |= for_ranges.overrun || for_activity.overrun;
}

void tn_clr_decoder_feed(TnClrDecoder *self, const TnClrEvent *event) {
  TnPayload payload = tn_payload_over(event->payload, event->size);
  tn_model_set_time(self->model, event->time_ns);
  dispatch(self, event, &payload);
  if (G_UNLIKELY(payload.overrun) && !self->noted_damage) {
    self->noted_damage = TRUE;
    tn_model_note_loss(self->model,
                       _("Some of the runtime's events are damaged; the first is "
                         "event %u, version %u, at %.3f s."),
                       event->id, event->version, (double)event->time_ns / 1e9);
  }
}
