#include "reports/report.h"

#include <glib/gi18n.h>

#include "config.h"

#define DECLARE(name) extern const TnReport tn_report_##name;
#define LIST(name) &tn_report_##name,
TN_EACH_REPORT(DECLARE)

guint tn_option_get_choice(const TnOption *self, const TnSelection *selection) {
  const char *value = tn_selection_get_option(selection, self->key);
  for (guint i = 0; self->choices != NULL && self->choices[i].value != NULL; i++)
    if (g_strcmp0(self->choices[i].value, value) == 0)
      return i;
  return 0;
}

static int compare_places(const void *left, const void *right) {
  const TnReport *a = *(const TnReport *const *)left, *b = *(const TnReport *const *)right;
  if (a->section != b->section)
    return (int)a->section - (int)b->section;
  return a->position != b->position ? a->position - b->position : strcmp(a->name, b->name);
}

const TnReport *const *tn_reports_get_all(void) {
  static const TnReport *reports[] = {TN_EACH_REPORT(LIST) NULL};
  static gsize sorted;
  if (g_once_init_enter(&sorted)) {
    qsort(reports, G_N_ELEMENTS(reports) - 1, sizeof *reports, compare_places);
    g_once_init_leave(&sorted, TRUE);
  }
  return reports;
}

const TnReport *tn_report_find(const char *name) {
  const TnReport *const *report = tn_reports_get_all();
  while (*report != NULL && g_strcmp0((*report)->name, name) != 0)
    report++;
  return *report;
}

static gboolean compares(const TnReport *self, const TnQuery *query) {
  return query->baseline != NULL &&
         (self->flags & (TN_REPORT_TAKES_BASELINE | TN_REPORT_NEEDS_BASELINE));
}

static gboolean check_needs(const TnReport *self, const TnQuery *query, GError **error) {
  if ((self->flags & TN_REPORT_NEEDS_BASELINE) && query->baseline == NULL)
    return tn_fail(error, TN_ERROR_ABSENT,
                   _("This compares two recordings; give the older one too."));
  if (!tn_recording_require(query->recording, self->needs, error))
    return FALSE;
  if (!compares(self, query) || tn_recording_require(query->baseline, self->needs, error))
    return TRUE;
  g_prefix_error(error, "%s: ", _("The older of the two"));
  return FALSE;
}

gboolean tn_report_is_available(const TnReport *self, const TnQuery *query) {
  return check_needs(self, query, NULL);
}

gboolean tn_report_is_suggested(const TnReport *self, const TnQuery *query) {
  return check_needs(self, query, NULL) &&
         tn_recording_require(query->recording, self->wants, NULL);
}

TnTable *tn_report_run(const TnReport *self, const TnQuery *query, GError **error) {
  TnTable *table = check_needs(self, query, error) ? self->new_table(query, error) : NULL;
  if (table == NULL || !compares(self, query))
    return table;
  for (const char **loss = tn_recording_get_outline(query->baseline)->losses; *loss != NULL; loss++)
    tn_table_add_note(table, _("The older recording is incomplete: %s"), *loss);
  return table;
}
