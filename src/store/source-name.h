/* C# compiles async methods, iterators, lambdas and local functions to methods and classes of its
 * own making. This gives them back the names that their author knows. */
#pragma once

#include "store/recording.h"

/* Renames the function if the compiler named it. A new name is kept in `texts`. */
void tn_function_take_source_name(TnFunction *self, GStringChunk *texts);

/* An async method starts its state machine through .NET's builders. This puts the machine's frame
 * in place of all those, so that the method does not seem to call itself. */
void tn_frames_join_state_machines(TnFrame *frames, guint32 n_frames, const TnFunction *functions);
