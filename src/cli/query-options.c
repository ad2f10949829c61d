#include "cli/query-options.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "analysis/language.h"
#include "readers/import.h"

static const struct {
  TnFacet facet;
  const char *name, *value, *description;
} filters[] = {
    {TN_FACET_MEASURE, "measure", "WHAT",
     N_("What to count: allocated, live, snapshot, relocated, finalized, calls, ...")},
    {TN_FACET_TYPE, "type", "PATTERN", N_("Only these types; !PATTERN leaves out")},
    {TN_FACET_FUNCTION, "method", "PATTERN", N_("Only stacks with these methods")},
    {TN_FACET_START_NS, "from", "TIME|MARK", N_("From this moment")},
    {TN_FACET_END_NS, "to", "TIME|MARK", N_("Up to this moment")},
    {TN_FACET_THREAD, "thread", "ID", N_("Only this thread")},
    {TN_FACET_GENERATION, "generation", "GEN", N_("Only 0, 1, 2, large, pinned or frozen")},
    {TN_FACET_FATE, "fate", "FATE", N_("Only freed, surviving or uncollected objects")},
    {TN_FACET_MIN_SIZE, "min-size", "SIZE", N_("Only objects at least this large")},
    {TN_FACET_MAX_SIZE, "below-size", "SIZE", N_("Only objects smaller than this")},
    {TN_FACET_MIN_AGE_NS, "min-age", "TIME", N_("Only objects at least this old")},
    {TN_FACET_MAX_AGE_NS, "below-age", "TIME", N_("Only objects younger than this")},
    {TN_FACET_MIN_ADDRESS, "min-address", "HEX", N_("Only objects from this address")},
    {TN_FACET_MAX_ADDRESS, "below-address", "HEX", N_("Only objects below this address")},
    {TN_FACET_SNAPSHOT, "snapshot", "N", N_("This snapshot, and not the last")},
    {TN_FACET_NEW_SINCE, "new-since", "N", N_("Only objects allocated after this snapshot")},
    {TN_FACET_OBJECT, "object", "HEX", N_("The object at this address of the snapshot")},
};

/* An option of one or more reports, as it was given. */
typedef struct {
  const TnOption *option;
  char *choices; /* for --help */
  char *value;
  gboolean switched;
} Given;

struct TnQueryOptions {
  GStrv arguments;
  GStrv filter_values[G_N_ELEMENTS(filters)];
  gboolean live, finalizable;
  gint64 pid;
  GPtrArray *given;
  TnSelection *view_options;
  TnQuery query;
};

static void free_given(gpointer given) {
  g_free(((Given *)given)->choices);
  g_free(((Given *)given)->value);
  g_free(given);
}

static gboolean is_switch(const TnOption *option) {
  return option->choices != NULL && g_str_equal(option->choices[0].value, "no") &&
         g_strcmp0(option->choices[1].value, "yes") == 0;
}

static char *dup_choices(const TnOption *option) {
  if (option->choices == NULL)
    return g_strdup("VALUE");
  GString *text = g_string_new(option->choices[0].value);
  for (const TnChoice *choice = option->choices + 1; choice->value != NULL; choice++)
    g_string_append_printf(text, "|%s", choice->value);
  return g_string_free(text, FALSE);
}

static gboolean has_entry(const GArray *entries, const char *name) {
  for (guint i = 0; i < entries->len; i++)
    if (g_str_equal(g_array_index(entries, GOptionEntry, i).long_name, name))
      return TRUE;
  return FALSE;
}

static void add_report_entries(TnQueryOptions *self, const TnReport *report, gboolean listed,
                               GArray *entries) {
  for (const TnOption *const *option = report->options; option != NULL && *option != NULL;
       option++) {
    if (has_entry(entries, (*option)->key))
      continue;
    Given *given = g_new0(Given, 1);
    given->option = *option;
    given->choices = dup_choices(*option);
    g_ptr_array_add(self->given, given);
    GOptionEntry entry = {(*option)->key,
                          0,
                          listed ? 0 : G_OPTION_FLAG_HIDDEN,
                          G_OPTION_ARG_FILENAME,
                          &given->value,
                          (*option)->title,
                          given->choices};
    if (is_switch(*option))
      entry = (GOptionEntry){entry.long_name,  0, entry.flags, G_OPTION_ARG_NONE, &given->switched,
                             entry.description};
    g_array_append_val(entries, entry);
  }
}

/* Values are taken as bytes, not in the locale's encoding: names in a recording are UTF-8. */
static GArray *list_entries(TnQueryOptions *self, const GOptionEntry *own, char **argv) {
  GArray *entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
  for (; own->long_name != NULL; own++)
    g_array_append_val(entries, *own);
  /* The options of a report that the command line names come first, and show in --help. */
  for (char **argument = argv + 1; *argument != NULL; argument++)
    if (tn_report_find(*argument) != NULL)
      add_report_entries(self, tn_report_find(*argument), TRUE, entries);
  const GOptionEntry shared[] = {
      {"pid", 0, 0, G_OPTION_ARG_INT64, &self->pid, N_("This process, of several"), "PID"},
      {"live", 0, 0, G_OPTION_ARG_NONE, &self->live, N_("Only the objects of the snapshot")},
      {"finalizable", 0, 0, G_OPTION_ARG_NONE, &self->finalizable, N_("Only finalizable types")},
  };
  g_array_append_vals(entries, shared, G_N_ELEMENTS(shared));
  for (gsize i = 0; i < G_N_ELEMENTS(filters); i++)
    g_array_append_vals(entries,
                        &(GOptionEntry){filters[i].name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY,
                                        &self->filter_values[i], filters[i].description,
                                        filters[i].value},
                        1);
  for (const TnReport *const *report = tn_reports_get_all(); *report != NULL; report++)
    add_report_entries(self, *report, FALSE, entries);
  return entries;
}

TnQueryOptions *tn_query_options_parse(const TnCommand *command, const GOptionEntry *entries,
                                       char **argv, guint min_operands, guint max_operands,
                                       GError **error) {
  g_autoptr(TnQueryOptions) self = g_new0(TnQueryOptions, 1);
  self->arguments = g_strdupv(argv);
  self->pid = TN_UNKNOWN;
  self->given = g_ptr_array_new_with_free_func(free_given);
  self->view_options = tn_selection_new();
  g_autoptr(GArray) all = list_entries(self, entries, argv);
  if (!tn_command_parse(command, (GOptionEntry *)all->data, &self->arguments, min_operands,
                        max_operands, error))
    return NULL;
  for (guint i = 0; i < self->given->len; i++) {
    const Given *given = self->given->pdata[i];
    tn_selection_set_option(self->view_options, given->option->key,
                            given->switched ? "yes" : given->value);
  }
  return g_steal_pointer(&self);
}

void tn_query_options_free(TnQueryOptions *self) {
  g_clear_pointer(&self->query.recording, tn_recording_unref);
  g_clear_pointer(&self->query.baseline, tn_recording_unref);
  tn_selection_free((TnSelection *)self->query.selection);
  tn_selection_free(self->view_options);
  g_ptr_array_unref(self->given);
  for (gsize i = 0; i < G_N_ELEMENTS(filters); i++)
    g_strfreev(self->filter_values[i]);
  g_strfreev(self->arguments);
  g_free(self);
}

char **tn_query_options_get_operands(TnQueryOptions *self) {
  return self->arguments + 1;
}

void tn_query_options_set(TnQueryOptions *self, const char *key, const char *value) {
  tn_selection_set_option(self->view_options, key, value);
}

static gboolean check_option(const TnReport *report, const char *key, const char *value,
                             GError **error) {
  const TnOption *const *option = report->options;
  while (option != NULL && *option != NULL && !g_str_equal((*option)->key, key))
    option++;
  if (option == NULL || *option == NULL)
    return tn_fail(error, TN_ERROR_USAGE, _("the %s report has no option --%s"), report->name, key);
  g_autoptr(GString) values = g_string_new(NULL);
  for (const TnChoice *choice = (*option)->choices; choice != NULL && choice->value != NULL;
       choice++) {
    if (g_str_equal(choice->value, value))
      return TRUE;
    g_string_append_printf(values, "%s%s", values->len > 0 ? ", " : "", choice->value);
  }
  return values->len == 0 ||
         tn_fail(error, TN_ERROR_USAGE, _("--%s takes one of: %s"), key, values->str);
}

gboolean tn_query_options_check(TnQueryOptions *self, const TnReport *report, GError **error) {
  for (guint i = 0; i < self->given->len; i++) {
    const char *key = ((Given *)self->given->pdata[i])->option->key;
    const char *value = tn_selection_get_option(self->view_options, key);
    if (value != NULL && !check_option(report, key, value, error))
      return FALSE;
  }
  return TRUE;
}

TnSelection *tn_query_options_select(TnQueryOptions *self, TnRecording *recording, GError **error) {
  g_autoptr(TnSelection) selection = tn_selection_copy(self->view_options);
  if (self->live)
    tn_selection_set(selection, TN_FACET_MEASURE, TN_MEASURE_SNAPSHOT);
  if (self->finalizable)
    tn_selection_set(selection, TN_FACET_FINALIZABLE, TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS(filters); i++) {
    for (char **value = self->filter_values[i]; value != NULL && *value != NULL; value++) {
      g_autofree char *text = g_utf8_make_valid(*value, -1);
      if (!tn_selection_parse(selection, filters[i].facet, text, recording, error)) {
        g_prefix_error(error, "--%s: ", filters[i].name);
        return NULL;
      }
    }
  }
  if (tn_selection_get(selection, TN_FACET_START_NS, 0) >
      tn_selection_get(selection, TN_FACET_END_NS, G_MAXINT64)) {
    tn_fail(error, TN_ERROR_USAGE, _("--from is later than --to"));
    return NULL;
  }
  return g_steal_pointer(&selection);
}

static void print_note(const char *note) {
  g_autofree char *line = tn_dup_one_line(note);
  fprintf(stderr, "tenure: %s\n", line);
}

const TnQuery *tn_query_options_open(TnQueryOptions *self, char **inputs, GError **error) {
  TnQuery *query = &self->query;
  query->cancellable = tn_command_get_interrupt();
  g_autoptr(TnRecording) older = NULL;
  if (inputs[1] != NULL) {
    older = tn_input_open(*inputs++, TN_UNKNOWN, query->cancellable, error);
    if (older == NULL)
      return NULL;
  }
  query->recording = tn_input_open(*inputs, self->pid, query->cancellable, error);
  if (query->recording == NULL)
    return NULL;
  if (older != NULL) {
    query->baseline = tn_recording_open_counterpart(older, query->recording, error);
    if (query->baseline == NULL)
      return NULL;
  }
  query->selection = tn_query_options_select(self, query->recording, error);
  if (query->selection == NULL)
    return NULL;
  g_autofree char *hint = tn_query_explain_unmatched(query);
  if (hint != NULL)
    print_note(hint);
  return query;
}

gboolean tn_parse_format(const char *text, TnFormat *out_format, GError **error) {
  static const char *const names[] = {"table", "csv", "json", "markdown"};
  for (*out_format = 0; *out_format < G_N_ELEMENTS(names); ++*out_format)
    if (text == NULL || g_ascii_strcasecmp(text, names[*out_format]) == 0) {
      if (*out_format == TN_FORMAT_CSV || *out_format == TN_FORMAT_JSON)
        tn_language_use_plain();
      return TRUE;
    }
  return tn_fail(error, TN_ERROR_USAGE, _("--format takes table, csv, json or markdown"));
}

static void print_notes(const TnTable *table) {
  g_auto(GStrv) notes = tn_table_dup_notes(table);
  for (char **note = notes; *note != NULL; note++)
    print_note(*note);
}

void tn_print_losses(TnRecording *recording) {
  g_autoptr(TnTable) table = tn_table_new(recording, NULL, 0);
  print_notes(table);
}

void tn_print_table(const TnTable *table, TnFormat format, int max_rows) {
  tn_table_write(table, format, max_rows > 0 ? (guint)max_rows : G_MAXUINT, stdout);
  if (format == TN_FORMAT_CSV || format == TN_FORMAT_JSON)
    print_notes(table);
}

gboolean tn_check_output_is_no_input(const char *output, char **inputs, GError **error) {
  GStatBuf out, in;
  if (output == NULL)
    return tn_fail(error, TN_ERROR_USAGE, _("name the output with -o"));
  for (; *inputs != NULL && g_stat(output, &out) == 0; inputs++)
    if (g_stat(*inputs, &in) == 0 && in.st_dev == out.st_dev && in.st_ino == out.st_ino)
      return tn_fail(error, TN_ERROR_FAILED, _("%s is an input; choose another output"), output);
  return TRUE;
}
