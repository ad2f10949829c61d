/* What CLR Profiler's switches do. Each returns the exit status, unless it sets `error`. Scripts
 * read the reports, so their words are not translated. */
#pragma once

#include "cli/clr-profiler/switches.h"

/* -a, -r, -f, -cf, -s, -sd, -h and -c */
int tn_action_print_table(const TnSwitches *switches, GError **error);
int tn_action_print_leaks(const TnSwitches *switches, GError **error);
int tn_action_compare(const TnSwitches *switches, GError **error);

int tn_action_run(const TnSwitches *switches, GError **error);
int tn_action_attach(const TnSwitches *switches, GError **error);
int tn_action_dump_heap(const TnSwitches *switches, GError **error);
int tn_action_detach(const TnSwitches *switches, GError **error);

/* Whether the file is a CLR Profiler log or one of Tenure's own recordings. */
gboolean tn_action_is_recording(const char *path);
