/* The Windows kernel's events: their names, and what they say of processes, threads and images. */
#pragma once

#include "readers/etl/records.h"
#include "readers/trace/trace.h"

/* The group in the high byte, and the type in the low. */
enum {
  TN_KERNEL_SAMPLE = 0x0f2e,
  TN_KERNEL_STACK = 0x1820,
  TN_KERNEL_STACK_KEY_DELETED = 0x1823,
  TN_KERNEL_STACK_KEY_RUNDOWN = 0x1824,
  TN_KERNEL_STACK_KERNEL_KEY = 0x1825,
  TN_KERNEL_STACK_USER_KEY = 0x1826,
};

/* Fills in the name, which the caller frees, and the layout. */
char *tn_kernel_describe(guint id, guint version, const char **out_layout);

typedef struct {
  TnTrace *trace;
  GHashTable *pids; /* by thread, each plus one */
} TnKernel;

void tn_kernel_init(TnKernel *self, TnTrace *trace);
void tn_kernel_clear(TnKernel *self);
void tn_kernel_skim(TnKernel *self, const TnEtlRecord *record);
/* Sets the process and thread that an event is about, which its header may lack. Events must come
 * in the order of time. */
void tn_kernel_attribute(TnKernel *self, TnTraceEvent *event);
