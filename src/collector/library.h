/* Finds the profiler library, and puts it within a process's reach. */
#pragma once

#include "collector/target.h"

/* The profiler library: installed, beside the executable, or in the build folder. */
bool tn_library_find(char out[TN_PATH_SIZE], TnFailure *failure);

typedef struct {
  char path[TN_PATH_SIZE]; /* As the process sees it. */
  TnChannel copy_folder;   /* TN_CHANNEL_NONE if the process can load the original. */
} TnLibraryOffer;

/* A process in a container, or of another user, is given a copy. If there is nowhere to put one,
 * the cause is TN_FAILURE_PROFILER_REFUSED and the message a clause. */
bool tn_library_offer(const TnTarget *target, TnLibraryOffer *offer, TnFailure *failure);

/* Removes the copy, which a process that has loaded it no longer needs. */
void tn_library_withdraw(TnLibraryOffer *offer);
