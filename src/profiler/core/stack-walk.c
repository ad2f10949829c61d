#include "profiler/core/stack-walk.h"

#include "base/order.h"
#include "profiler/core/catalog.h"
#include "profiler/core/map.h"
#include "profiler/core/os.h"

#include <stdlib.h>

typedef struct {
  TnWalk *walk;
  size_t candidates;       /* remembered frames that the walk may still join */
  const TnFrameLink *link; /* the outermost known to lie inside the frames to come, or NULL */
  bool joined;
} Search;

/* The runtime's allocation helpers link no frame. This maps an address that returns into one to
 * the distance from that address's slot to the helper's own return slot. */
static TnMap helper_distances;
static TnLock helper_lock;

static TnWalkFrame *get_found(const TnWalk *self, size_t *count) {
  *count = self->found.length / sizeof(TnWalkFrame);
  return (TnWalkFrame *)self->found.data;
}

static void add_found(TnWalk *self, TnWalkFrame frame) {
  tn_buffer_append(&self->found, &frame, sizeof frame);
}

/* How many of the remembered frames, from the outermost, still have their addresses in place. */
static size_t count_intact_frames(TnWalk *self, const TnFrameLink *link) {
  unsigned epoch = atomic_load(&tn_catalog_unload_epoch);
  bool unloaded = epoch != self->unload_epoch;
  self->unload_epoch = epoch;
  const TnWalkFrame *frames = tn_walk_get_frames(self);
  size_t count = 0;
  while (count < self->named_count && !frames[count].is_unverifiable &&
         !(unloaded && frames[count].can_unload) &&
         (uintptr_t)frames[count].slot > (uintptr_t)link && *frames[count].slot == frames[count].ip)
    count++;
  return count;
}

/* Where the return address lies of the call that a frame is making. */
static const uintptr_t *find_return_slot(Search *search, const uint8_t *context) {
  const uintptr_t *stack_pointer = tn_context_get_stack_pointer(context);
#ifdef __aarch64__
  /* The callee saves it in its link, anywhere in its own frame. */
  for (const TnFrameLink *next = search->link;
       next != NULL && (const uintptr_t *)next < stack_pointer;
       next = tn_frame_link_get_caller(next, search->walk->stack_high))
    search->link = next;
  return search->link != NULL ? &search->link->return_address : NULL;
#else
  return stack_pointer - 1;
#endif
}

static TnResult visit_frame(TnFunctionId function, uintptr_t ip, uintptr_t frame_info,
                            uint32_t context_size, const uint8_t *context, void *data) {
  Search *search = data;
  if (function == 0)
    return TN_S_OK;
  const uintptr_t *slot = context != NULL ? find_return_slot(search, context) : NULL;
  const TnWalkFrame *frames = tn_walk_get_frames(search->walk);
  while (search->candidates > 0 && frames[search->candidates - 1].slot < slot)
    search->candidates--;
  const TnWalkFrame *candidate = search->candidates > 0 ? &frames[search->candidates - 1] : NULL;
  search->joined = candidate != NULL && candidate->slot == slot && candidate->function == function;
  if (search->joined)
    return TN_S_FALSE;
  add_found(search->walk, (TnWalkFrame){slot, ip, function});
  return TN_S_OK;
}

static bool add_if_dynamic(TnWalk *self, const uintptr_t *slot) {
  TnFunctionId function = 0;
  int32_t dynamic = 0;
  if (TN_CALL(tn_clr, get_function_from_ip, *slot, &function, NULL) >= 0)
    TN_CALL(tn_clr, is_function_dynamic, function, &dynamic);
  if (dynamic)
    add_found(self, (TnWalkFrame){slot, *slot, function, .is_unreported = true});
  return dynamic;
}

/* `native` is the last frame before `first_managed`. If a helper lies between them, learns its
 * size from the ordinary methods that call it, and uses that to find a dynamic one that does. */
static void look_behind_helper(TnWalk *self, TnFrame native, const uintptr_t *first_managed) {
  uint64_t distance = (uint64_t)(first_managed - native.slot);
  bool is_linked = tn_frame_get_caller(native, self->stack_high).slot == first_managed;
  tn_lock(&helper_lock);
  uint64_t known = tn_map_get(&helper_distances, *native.slot);
  if (!is_linked && (known == 0 || distance < known))
    tn_map_set(&helper_distances, *native.slot, distance);
  tn_unlock(&helper_lock);
  if (known != 0 && known < distance)
    add_if_dynamic(self, native.slot + known);
}

static int compare_slots(const void *first, const void *second) {
  const uintptr_t *a = ((const TnWalkFrame *)first)->slot;
  const uintptr_t *b = ((const TnWalkFrame *)second)->slot;
  return TN_COMPARE(a, b);
}

/* Tries the return addresses inside `limit` that frame pointers show and the runtime did not. */
static void find_dynamic_frames(TnWalk *self, const TnFrameLink *link, const uintptr_t *limit) {
  size_t reported = 0;
  const TnWalkFrame *found = get_found(self, &reported);
  const uintptr_t *first_managed = reported > 0 ? found[0].slot : limit;
  TnFrame native = {0};
  size_t count = 0;
  TnFrame frame = tn_frame_link_get_frame(link);
  for (size_t next = 0; frame.slot != NULL && frame.slot < limit;
       frame = tn_frame_get_caller(frame, self->stack_high)) {
    const uintptr_t *slot = frame.slot;
    found = get_found(self, &count);
    while (next < reported && found[next].slot < slot)
      next++;
    if (next < reported && found[next].slot == slot)
      continue;
    bool is_dynamic = add_if_dynamic(self, slot);
    if (slot < first_managed && is_dynamic)
      first_managed = slot;
    else if (slot < first_managed)
      native = frame;
  }
  if (native.slot != NULL)
    look_behind_helper(self, native, first_managed);
  TnWalkFrame *all = get_found(self, &count);
  if (count > reported)
    qsort(all, count, sizeof *all, compare_slots);
}

/* Puts the frames that were found inside the `kept` outermost ones. */
static void remember_found(TnWalk *self, size_t kept) {
  self->named_count = kept;
  self->frames.length = kept * sizeof(TnWalkFrame);
  size_t count = 0;
  const TnWalkFrame *found = get_found(self, &count);
  while (count-- > 0)
    tn_buffer_append(&self->frames, &found[count], sizeof *found);
  self->found.length = 0;
}

/* For a method that is calling native code, the runtime gives a nearby address instead. */
static bool adopt_return_address(TnWalkFrame *frame) {
  if (*frame->slot == frame->ip)
    return true;
  TnFunctionId function = 0;
  frame->ip = *frame->slot;
  TN_CALL(tn_clr, get_static_function_from_ip, frame->ip, &function);
  return function == frame->function;
}

static void take(TnWalk *self, const TnFrameLink *link, const uint8_t *start) {
  bool on_stack = tn_walk_has_link(self, link);
  Search search = {self, on_stack ? count_intact_frames(self, link) : 0, on_stack ? link : NULL};
  TN_CALL(tn_clr, do_stack_snapshot, 0, visit_frame, TN_SNAPSHOT_REGISTER_CONTEXT, &search, start,
          start != NULL ? TN_CONTEXT_SIZE : 0);
  size_t count = 0;
  TnWalkFrame *found = get_found(self, &count);
  bool in_order = on_stack;
  for (size_t i = 0; i < count; i++) {
    in_order = in_order && (uintptr_t)found[i].slot < self->stack_high &&
               found[i].slot > (i > 0 ? found[i - 1].slot : &link->return_address);
    found[i].is_unverifiable = !in_order || !adopt_return_address(&found[i]);
  }
  if (in_order && search.joined)
    find_dynamic_frames(self, link, tn_walk_get_frames(self)[search.candidates - 1].slot);
  else if (in_order && count > 0)
    find_dynamic_frames(self, link, found[count - 1].slot);
  remember_found(self, search.joined ? search.candidates : 0);
}

void tn_walk_take(TnWalk *self, const TnFrameLink *link) {
  take(self, link, NULL);
}

void tn_walk_take_unmarked(TnWalk *self, const TnFrameLink *link) {
  TnFrame entry = tn_walk_has_link(self, link) ? tn_frame_link_get_frame(link) : (TnFrame){0};
  TnFunctionId function = 0;
  while (entry.slot != NULL &&
         TN_CALL(tn_clr, get_static_function_from_ip, *entry.slot, &function) < 0)
    entry = tn_frame_get_caller(entry, self->stack_high);
  uint8_t *start = entry.slot != NULL ? calloc(1, TN_CONTEXT_SIZE) : NULL;
  if (start == NULL) {
    remember_found(self, 0);
    return;
  }
  tn_context_set_frame(start, entry);
  take(self, link, start);
  free(start);
}

/* Frames are met from the innermost and named from the outermost; this sum works both ways. */
#define FINGERPRINT_BASE 0x100000001b3U

TnWalkFrame tn_walk_name(TnWalk *self) {
  TnWalkFrame *frames = tn_walk_get_frames(self);
  TnWalkFrame outer = self->named_count > 0 ? frames[self->named_count - 1] : (TnWalkFrame){0};
  for (; self->named_count < tn_walk_get_depth(self); self->named_count++) {
    TnWalkFrame *frame = &frames[self->named_count];
    TnDefinition method = tn_catalog_get_method(frame->function);
    frame->stack = tn_catalog_get_stack(outer.stack, method.id);
    frame->can_unload = outer.can_unload || (method.flags & TN_JOURNAL_COLLECTIBLE);
    frame->is_unverifiable |= outer.is_unverifiable;
    frame->fingerprint = frame->is_unreported ? outer.fingerprint
                                              : outer.fingerprint * FINGERPRINT_BASE +
                                                    tn_hash_mix(0, frame->function);
    outer = *frame;
  }
  return outer;
}

typedef struct {
  uint64_t sum, scale;
} Fingerprint;

static TnResult add_to_fingerprint(TnFunctionId function, uintptr_t ip, uintptr_t frame_info,
                                   uint32_t context_size, const uint8_t *context, void *data) {
  Fingerprint *fingerprint = data;
  if (function != 0) {
    fingerprint->sum += fingerprint->scale * tn_hash_mix(0, function);
    fingerprint->scale *= FINGERPRINT_BASE;
  }
  return TN_S_OK;
}

uint64_t tn_walk_take_fingerprint(void) {
  Fingerprint fingerprint = {0, 1};
  TN_CALL(tn_clr, do_stack_snapshot, 0, add_to_fingerprint, 0, &fingerprint, NULL, 0);
  return fingerprint.sum;
}

void tn_walk_clear(TnWalk *self) {
  tn_frame_chain_clear(&self->chain);
  tn_buffer_free(&self->frames);
  tn_buffer_free(&self->found);
  self->named_count = 0;
}
