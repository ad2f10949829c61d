/* What ps, env and `control status` print on standard output. */
#pragma once

#include "collector/options.h"
#include "collector/target.h"

/* `format` is "json", or anything else for a table. */
void tn_listing_print_targets(const char *format);
bool tn_listing_print_status(const TnTarget *target, TnFailure *failure);
bool tn_listing_print_variables(const TnRecordOptions *options, TnFailure *failure);
