#include "readers/clr-log/log-damage.h"

#include <glib/gi18n.h>

#define MAX_LISTED 10

gboolean tn_log_damage_report(TnLogDamage *self, const char *cause) {
  if (self->line != self->last_damaged_line && self->n_damaged_lines++ < MAX_LISTED)
    tn_model_note_loss(self->model, _("The log is damaged at line %llu: %s."),
                       (unsigned long long)self->line, cause);
  self->last_damaged_line = self->line;
  return FALSE;
}

gboolean tn_log_damage_report_malformed(TnLogDamage *self) {
  return tn_log_damage_report(self, _("it is not a valid record, and was left out"));
}

void tn_log_damage_finish(TnLogDamage *self) {
  if (self->n_damaged_lines > MAX_LISTED)
    tn_model_note_loss(self->model, _("In all, %llu lines are damaged; the last is line %llu."),
                       (unsigned long long)self->n_damaged_lines,
                       (unsigned long long)self->last_damaged_line);
}
