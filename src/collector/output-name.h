/* Names a recording when the user has not. */
#pragma once

#include "collector/options.h"
#include "collector/target.h"

/* The options' output, or else a name that is free in the current folder, such as
 * Shop-20300102-150405.tenure. */
void tn_output_name_choose(const TnRecordOptions *options, const char *extension,
                           char out[TN_PATH_SIZE]);
