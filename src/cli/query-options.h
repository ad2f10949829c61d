/* The inputs, filters and view options that the commands which read a recording share. */
#pragma once

#include "analysis/table-output.h"
#include "cli/command.h"
#include "reports/report.h"

typedef struct TnQueryOptions TnQueryOptions;

/* Parses `argv` with the command's own `entries` besides the shared ones. */
TnQueryOptions *tn_query_options_parse(const TnCommand *command, const GOptionEntry *entries,
                                       char **argv, guint min_operands, guint max_operands,
                                       GError **error);
void tn_query_options_free(TnQueryOptions *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnQueryOptions, tn_query_options_free)

/* NULL-terminated. */
char **tn_query_options_get_operands(TnQueryOptions *self);

void tn_query_options_set(TnQueryOptions *self, const char *key, const char *value);

/* Fails if an option of some report was given that `report` lacks, or with a wrong value. */
gboolean tn_query_options_check(TnQueryOptions *self, const TnReport *report, GError **error);

/* Opens one input, or an older and a newer. The query lasts as long as `self`. */
const TnQuery *tn_query_options_open(TnQueryOptions *self, char **inputs, GError **error);

/* The filters, with marks looked up in `recording`. */
TnSelection *tn_query_options_select(TnQueryOptions *self, TnRecording *recording, GError **error);

gboolean tn_parse_format(const char *text, TnFormat *out_format, GError **error);
/* To standard error. */
void tn_print_losses(TnRecording *recording);
/* Writes to standard output. For CSV and JSON, the table's notes go to standard error. */
void tn_print_table(const TnTable *table, TnFormat format, int max_rows);

/* Reading never changes an input, even with --force. */
gboolean tn_check_output_is_no_input(const char *output, char **inputs, GError **error);
