#include "readers/clr-events/range-follower.h"

#include "readers/clr-events/event-ids.h"
#include "util/input-limits.h"

/* Far more than the regions of the largest heap that the runtime can reserve. */

void tn_range_follower_init(TnRangeFollower *self, TnModel *model, gboolean follows_objects) {
  *self = (TnRangeFollower){model, follows_objects, g_array_new(FALSE, FALSE, sizeof(TnHeapRange))};
}

/* A collection that was cut short has reported only some survivors, so it frees nothing. */
static void abandon(TnRangeFollower *self) {
  if (self->state == TN_FOLLOWER_BLOCKING || self->state == TN_FOLLOWER_BACKGROUND)
    tn_model_end_collection(self->model, TN_SWEEP_NOTHING);
  self->state = TN_FOLLOWER_IDLE;
}

void tn_range_follower_clear(TnRangeFollower *self) {
  abandon(self);
  g_clear_pointer(&self->ranges, g_array_unref);
}

static void flush_ranges(TnRangeFollower *self) {
  if (self->ranges->len == 0)
    return;
  tn_model_set_heap_ranges(self->model, &g_array_index(self->ranges, TnHeapRange, 0),
                           self->ranges->len);
  g_array_set_size(self->ranges, 0);
  if (self->state == TN_FOLLOWER_STARTED) {
    tn_model_begin_collection(self->model, self->generation);
    self->state = TN_FOLLOWER_BLOCKING;
  }
}

void tn_range_follower_settle(TnRangeFollower *self) {
  flush_ranges(self);
  if (self->state == TN_FOLLOWER_BLOCKING || self->state == TN_FOLLOWER_BACKGROUND)
    tn_model_end_collection(self->model, TN_SWEEP_CONDEMNED);
  self->state = TN_FOLLOWER_IDLE;
}

static void add_range(TnRangeFollower *self, const TnClrEvent *event, TnPayload *payload) {
  guint8 generation = tn_payload_u8(payload);
  TnHeapRange range = {.generation = generation};
  range.address = tn_payload_uint(payload, event->pointer_size);
  range.used_bytes = tn_payload_u64(payload);
  range.reserved_bytes = tn_payload_u64(payload);
  payload->overrun |= generation > TN_GENERATION_PINNED ||
                      self->ranges->len >= TN_MAX_HEAP_RANGES ||
                      MAX(range.used_bytes, range.reserved_bytes) > G_MAXUINT64 - range.address;
  if (payload->overrun)
    return;
  /* Each report runs from the oldest generation to the youngest, heap by heap. Where nothing
   * lies between two reports, the first range comes round again. */
  if (self->ranges->len > 0 &&
      g_array_index(self->ranges, TnHeapRange, 0).address == range.address &&
      g_array_index(self->ranges, TnHeapRange, 0).generation == range.generation)
    flush_ranges(self);
  g_array_append_val(self->ranges, range);
}

static void add_survivors(TnRangeFollower *self, const TnClrEvent *event, TnPayload *payload) {
  gboolean moved = event->id == TN_CLR_MOVED_RANGES;
  guint pointer_size = event->pointer_size;
  gsize entry_size = (moved ? 2 : 1) * pointer_size + 8;
  flush_ranges(self);
  if (self->state == TN_FOLLOWER_IDLE && self->in_background) {
    tn_model_begin_collection(self->model, 2);
    self->state = TN_FOLLOWER_BACKGROUND;
    self->in_background = FALSE;
  }
  if (self->state != TN_FOLLOWER_BLOCKING && self->state != TN_FOLLOWER_BACKGROUND)
    return;

  tn_payload_skip(payload, 4);
  guint32 count = tn_payload_u32(payload);
  tn_payload_skip(payload, 2);
  TnPayload entries = tn_payload_take(payload, (guint64)count * entry_size);
  for (const guint8 *entry = entries.next; entry < entries.end; entry += entry_size) {
    guint64 old_address = tn_load_uint(entry, pointer_size);
    guint64 new_address = moved ? tn_load_uint(entry + pointer_size, pointer_size) : old_address;
    guint64 length = tn_load_uint(entry + entry_size - 8, 8);
    if (length <= G_MAXUINT64 - MAX(old_address, new_address))
      tn_model_add_survivors(self->model, old_address, new_address, length);
  }
}

static void start_collection(TnRangeFollower *self, TnPayload *payload) {
  tn_payload_skip(payload, 4);
  guint32 generation = tn_payload_u32(payload);
  tn_payload_skip(payload, 4);
  gboolean background = tn_payload_u32(payload) == 1;
  abandon(self);
  flush_ranges(self);
  if (!self->follows_objects || payload->overrun)
    return;
  self->generation = (int)MIN(generation, 2);
  self->state = background ? TN_FOLLOWER_IDLE : TN_FOLLOWER_STARTED;
  self->in_background = background || (self->in_background && generation < 2);
}

void tn_range_follower_feed(TnRangeFollower *self, const TnClrEvent *event, TnPayload *payload) {
  switch (event->id) {
  case TN_CLR_GC_START:
    if (event->version > 0)
      start_collection(self, payload);
    break;
  case TN_CLR_GENERATION_RANGE:
    add_range(self, event, payload);
    break;
  case TN_CLR_SURVIVING_RANGES:
  case TN_CLR_MOVED_RANGES:
    add_survivors(self, event, payload);
    break;
  case TN_CLR_MARK:
  case TN_CLR_GLOBAL_HISTORY:
    flush_ranges(self);
    break;
  case TN_CLR_GC_END:
    tn_range_follower_settle(self);
    break;
  /* Not the end of a restart, which an earlier pause may report late. */
  case TN_CLR_RESTART_BEGIN:
    if (self->state == TN_FOLLOWER_BACKGROUND)
      tn_range_follower_settle(self);
    break;
  default:
    break;
  }
}
