/* The runtime's events that the library reads itself, and where their fields lie. Layouts follow
 * the manifest of Microsoft-Windows-DotNETRuntime, with 64-bit pointers. */
#pragma once

#include <stdint.h>
#include <string.h>

enum {
  TN_EVENT_GC_START = 1,
  TN_EVENT_RESTART_END = 3,
  TN_EVENT_HEAP_STATS = 4,
  TN_EVENT_RESTART_BEGIN = 7,
  TN_EVENT_SUSPEND_END = 8,
  TN_EVENT_SUSPEND_BEGIN = 9,
  TN_EVENT_ALLOCATION_TICK = 10,
  TN_EVENT_ROOTS = 16,
  TN_EVENT_DEPENDENT_HANDLES = 17,
  TN_EVENT_NODES = 18,
  TN_EVENT_EDGES = 19,
  TN_EVENT_GENERATION_RANGE = 23,
  TN_EVENT_FINALIZE_OBJECT = 29,
  TN_EVENT_SET_HANDLE = 30,
  TN_EVENT_DESTROY_HANDLE = 31,
  TN_EVENT_GC_TRIGGERED = 35,
  TN_EVENT_STATICS = 38,
  TN_EVENT_DOMAIN_UNLOAD = 157,
  TN_EVENT_GLOBAL_HISTORY = 205,
  TN_EVENT_ALLOCATION_SAMPLED = 303,
};

/* The runtime's own sessions drop events of more than 64 KB. */
enum { TN_MAX_EVENT_SIZE = 512 << 10 };

#define TN_KEYWORD_GC 0x1ULL
#define TN_KEYWORD_HANDLES 0x2ULL
#define TN_KEYWORD_LOADER 0x8ULL
#define TN_KEYWORD_HEAP_DUMP 0x100000ULL
#define TN_KEYWORD_SURVIVAL 0x400000ULL
#define TN_KEYWORD_ALLOCATION_SAMPLING 0x80000000000ULL
/* No event has it. It tells the library's session from any other. */
#define TN_KEYWORD_SIGNATURE 0x40000000000000ULL

typedef struct {
  uint32_t id;
  const uint8_t *payload;
  uint32_t size;
} TnEvent;

/* 0 if the event is too short to have the field. */
static inline uint64_t tn_event_get(const TnEvent *event, size_t offset, size_t size) {
  uint64_t value = 0;
  if (offset + size <= event->size)
    memcpy(&value, event->payload + offset, size);
  return value;
}
