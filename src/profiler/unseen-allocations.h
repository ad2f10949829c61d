/* .NET 10 makes boxes and combined delegates through a shortcut that tells no profiler:
 *
 *   InternalAllocNoChecks(type) => InternalAllocNoChecks_FastPath(type) ?? TheLongWay(type);
 */
#pragma once

/* Replaces that first call by null. Call as the core library loads. */
void tn_unseen_allocations_prevent(void);
