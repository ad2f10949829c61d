/* One pass over the blocks of a nettrace: skimming for names, or reading every event. */
#pragma once

#include "readers/nettrace/blocks.h"
#include "readers/trace/clock.h"
#include "readers/trace/sorter.h"

typedef struct {
  TnTrace *trace;
  guint version;
  guint8 pointer_size; /* 0 until the trace's own block has been read */
  guint32 pid;
  TnClock clock;
  GHashTable *kinds;   /* by metadata id */
  GHashTable *threads; /* by index, or before version 6 by the system's id */

  /* These are not used when skimming. */
  TnSorter *sorter;
  GHashTable *stacks;      /* by id, since the last sequence point */
  GPtrArray *stack_memory; /* and what they lie in */
  gint64 sorted_ns;        /* no event to come is earlier */
  guint64 n_lost;
  gboolean keeps_stacks;
  gboolean wants_names; /* a kind of event has appeared that is of little use without its stack */
  gboolean is_damaged;
} TnNettracePass;

void tn_nettrace_pass_init(TnNettracePass *self, TnTrace *trace, guint version);
/* A pass that skims on from where `reading` is. */
void tn_nettrace_pass_init_skimming(TnNettracePass *self, const TnNettracePass *reading);
void tn_nettrace_pass_clear(TnNettracePass *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnNettracePass, tn_nettrace_pass_clear)

void tn_nettrace_pass_read(TnNettracePass *self, const TnNettraceBlock *block);
