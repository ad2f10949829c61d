/* What the writing and the reading side of a recording agree on. The numbers are stored in
 * files, so they never change. */
#pragma once

#include <glib.h>

/* A figure that the source did not give. It is NULL in SQL and null in JSON. */
#define TN_UNKNOWN G_MININT64

/* Ids count from 1 within one process. 0 is the unknown type, function or thread, and the empty
 * stack. */
typedef guint32 TnTypeId;
typedef guint32 TnFunctionId;
typedef guint32 TnStackId;
typedef guint32 TnSiteId;
typedef guint32 TnThreadId;

/* A slice of time: about a millisecond, and cut at every mark, collection and snapshot. Tick 0
 * starts at time 0, and each later tick starts at least a nanosecond after the one before. */
typedef guint32 TnTick;

/* A stack is its innermost function and the stack that called it. `parent` is a smaller id. */
typedef struct {
  TnStackId parent;
  TnFunctionId function;
} TnFrame;

/* Where something happened and to what. `size_bytes` is of one object, as it lies on the heap. */
typedef struct {
  TnTypeId type;
  TnStackId stack;
  guint64 size_bytes;
} TnSite;

typedef enum {
  TN_GENERATION_0,
  TN_GENERATION_1,
  TN_GENERATION_2,
  TN_GENERATION_LARGE,
  TN_GENERATION_PINNED,
  TN_GENERATION_FROZEN,
  TN_GENERATION_UNKNOWN,
} TnGeneration;

#define TN_N_COLLECTED_GENERATIONS 5

/* From this size on, the runtime by default puts an object among the large ones. */
#define TN_LARGE_OBJECT_BYTES 85000

typedef struct {
  guint64 address;
  guint64 used_bytes;
  guint64 reserved_bytes;
  TnGeneration generation;
} TnHeapRange;

typedef enum {
  TN_TYPE_FINALIZABLE = 1 << 0,
  TN_TYPE_ARRAY = 1 << 1,
  TN_TYPE_COLLECTIBLE = 1 << 2,
  TN_TYPE_LABEL = 1 << 3, /* not a type of object: names an assembly, say, in a site */
} TnTypeFlags;

/* What the source of a recording reports. With a flag set, no rows means that none happened;
 * without it, the answer is unknown. */
typedef enum {
  TN_CONTENTS_ALLOCATIONS = 1 << 0,
  TN_CONTENTS_SAMPLED_ALLOCATIONS = 1 << 1,
  TN_CONTENTS_SURVIVAL = 1 << 2, /* objects are followed through collections */
  TN_CONTENTS_COLLECTIONS = 1 << 3,
  TN_CONTENTS_FINALIZATION = 1 << 4,
  TN_CONTENTS_HANDLES = 1 << 5,
  TN_CONTENTS_COMPILATIONS = 1 << 6,
  TN_CONTENTS_ASSEMBLIES = 1 << 7,
  TN_CONTENTS_CALLS = 1 << 8,
  TN_CONTENTS_CALL_TIMES = 1 << 9,
  TN_CONTENTS_CPU_SAMPLES = 1 << 10,
  TN_CONTENTS_SNAPSHOTS = 1 << 11,
  TN_CONTENTS_EVENTS = 1 << 12,
  TN_CONTENTS_SUMMARY_TABLE = 1 << 13, /* the rows of a Visual Studio summary */
  TN_CONTENTS_BLOCKED_TIMES = 1 << 14,
  TN_CONTENTS_FILTERED_CALLS = 1 << 15, /* call paths have only the methods that a filter chose */
} TnContents;

#define TN_CONTENTS_ANY_ALLOCATIONS (TN_CONTENTS_ALLOCATIONS | TN_CONTENTS_SAMPLED_ALLOCATIONS)

/* Why a module's functions have no lines. */
typedef enum {
  TN_SYMBOLS_NO_PDB,
  TN_SYMBOLS_OTHER_PDB,
  TN_SYMBOLS_UNREADABLE_PDB,
  TN_SYMBOLS_NO_ASSEMBLY,
  TN_SYMBOLS_OTHER_ASSEMBLY,
} TnSymbolsGap;

/* Everything that is counted by site has one shape, so that every view serves every kind. */
typedef enum {
  TN_FACT_ALLOCATION,         /* `end_tick` and `generation` give the objects' fate */
  TN_FACT_SAMPLED_ALLOCATION, /* `count` samples stand for `amount` bytes */
  TN_FACT_RELOCATION,
  TN_FACT_FINALIZATION, /* those that are not critical */
  TN_FACT_CRITICAL_FINALIZATION,
  TN_FACT_RESIDENT,      /* the objects of one snapshot, by the tick of their allocation */
  TN_FACT_HANDLE,        /* `end_tick` is when they were destroyed */
  TN_FACT_HANDLE_FREE,   /* every destruction, whether or not the creation was seen */
  TN_FACT_COMPILATION,   /* the stack ends in the method; the site's size is its code */
  TN_FACT_ASSEMBLY_LOAD, /* the site's type is a label with the assembly's name */
  TN_FACT_CALL,          /* the stack ends in the callee; `amount` is its own nanoseconds */
  TN_FACT_CPU_SAMPLE,
  TN_FACT_BLOCKED, /* `amount` is the part of a call's own nanoseconds off the processor */
  TN_N_FACT_KINDS
} TnFactKind;

/* The statistics of one collection. Any gint64 may be TN_UNKNOWN. */
typedef struct {
  guint32 number;
  int generation;
  gboolean background;
  gint64 induced;     /* 0 or 1 */
  const char *reason; /* NULL if unknown */
  gint64 start_ns;
  gint64 end_ns;
  gint64 pause_ns;
  gint64 before_bytes;
  gint64 after_bytes;
  gint64 promoted_bytes;
  gint64 generation_before_bytes[TN_N_COLLECTED_GENERATIONS];
  gint64 generation_after_bytes[TN_N_COLLECTED_GENERATIONS];
  gboolean for_snapshot; /* Tenure caused it, so its pause is not the program's own */
} TnCollection;

/* Properties of a process that matter by being there. */
#define TN_PROPERTY_BUILD_TOOL "build_tool"
/* It had a heap before the recording began, so the objects that are followed are not all of it. */
#define TN_PROPERTY_JOINED_LATE "joined_late"
/* Before a module's name: the hidden frames of its functions are all known. */
#define TN_PROPERTY_WATCHED_PREFIX "watched:"
