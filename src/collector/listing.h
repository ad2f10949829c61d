/* What ps, env and `control status` print on standard output. */
#pragma once

#include "collector/control-client.h"
#include "collector/options.h"

/* `format` is "json", or anything else for a table. */
void tn_listing_print_targets(const TnTarget *targets, size_t count, const char *format);
void tn_listing_print_status(const TnTargetStatus *status);
bool tn_listing_print_variables(const TnRecordOptions *options, TnFailure *failure);
