/* Names as CLR Profiler spells them. */
#pragma once

#include "store/recording.h"

/* "System.Char []" */
char *tn_log_spell_type(const char *name);
/* "Class::Method" */
char *tn_log_spell_function(const TnFunction *function);
/* What follows the class and its dot. */
const char *tn_log_get_method(const TnFunction *function);
