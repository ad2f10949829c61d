/* Reports what is wrong with a log, line by line. */
#pragma once

#include "model/model.h"

typedef struct {
  TnModel *model;
  guint64 line; /* the one being applied, from 1 */
  guint64 last_damaged_line;
  guint64 n_damaged_lines;
} TnLogDamage;

/* `cause` completes "The log is damaged at line 12: ...". Returns FALSE. */
gboolean tn_log_damage_report(TnLogDamage *self, const char *cause);
gboolean tn_log_damage_report_malformed(TnLogDamage *self);
/* Counts the lines that were too many to list. */
void tn_log_damage_finish(TnLogDamage *self);
