#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "cli/query-options.h"
#include "reports/vsperf/summaries.h"
#include "util/output-file.h"

#define DEFAULT_ROWS 30

extern const TnCommand tn_command_report;

typedef struct {
  char *format_name;
  char *output;
  int max_rows;
  gboolean force;
  TnFormat format;
} Settings;

static void clear_settings(Settings *settings) {
  g_free(settings->format_name);
  g_free(settings->output);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, clear_settings)

static void list_reports(void) {
  printf("%s\n", _("Kinds of report:"));
  for (const TnReport *const *report = tn_reports_get_all(); *report != NULL; report++)
    printf("  %-20s %s\n", (*report)->name, _((*report)->description));
  printf("  %-20s %s\n", "all", _("Every report that the input can feed, into the folder of -o"));
}

static gboolean save_table(const TnTable *table, const char *path, const Settings *settings,
                           GError **error) {
  g_autoptr(TnOutputFile) output =
      tn_output_file_new(path, settings->force ? TN_DRAFT_REPLACE : 0, error);
  if (output == NULL)
    return FALSE;
  FILE *out = g_fopen(output->path, "we");
  if (out == NULL)
    return tn_output_file_fail(output, g_strerror(errno), error);
  tn_table_write(table, settings->format,
                 settings->max_rows > 0 ? (guint)settings->max_rows : G_MAXUINT, out);
  gboolean failed = ferror(out) != 0;
  if (fclose(out) != 0 || failed)
    return tn_output_file_fail(output, g_strerror(errno), error);
  return tn_output_file_commit(output, error);
}

/* Takes over `made` and `failed`. What the input cannot feed is passed over. */
static gboolean save_in_folder(TnTable *made, GError *failed, const char *name,
                               const Settings *settings, GError **error) {
  static const char *const suffixes[] = {".txt", ".csv", ".json", ".md"};
  g_autoptr(TnTable) table = made;
  g_autoptr(GError) failure = failed;
  if (g_error_matches(failure, TN_ERROR, TN_ERROR_ABSENT) ||
      g_error_matches(failure, TN_ERROR, TN_ERROR_USAGE))
    return TRUE;
  if (table == NULL) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
  }
  g_autofree char *path =
      g_strconcat(settings->output, "/", name, suffixes[settings->format], NULL);
  return save_table(table, path, settings, error);
}

/* VSPerfReport names its files after its input. */
static gboolean save_summaries(const TnQuery *query, const char *input, const Settings *settings,
                               GError **error) {
  g_autofree char *stem = g_path_get_basename(input);
  char *suffix = strrchr(stem, '.');
  if (suffix != NULL && suffix > stem)
    *suffix = '\0';
  for (const TnVsperfSummary *summary = tn_vsperf_summaries; summary->name != NULL; summary++) {
    g_autofree char *name = g_strconcat(stem, "_", summary->name, NULL);
    GError *failure = NULL;
    TnTable *table = summary->new_table(query, &failure);
    if (!save_in_folder(table, failure, name, settings, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean save_all(const TnQuery *query, const char *input, const Settings *settings,
                         GError **error) {
  if (g_mkdir_with_parents(settings->output, 0777) != 0)
    return tn_fail(error, TN_ERROR_FAILED, _("cannot write %s: %s"), settings->output,
                   g_strerror(errno));
  for (const TnReport *const *report = tn_reports_get_all(); *report != NULL; report++) {
    GError *failure = NULL;
    TnTable *table = tn_report_run(*report, query, &failure);
    if (!save_in_folder(table, failure, (*report)->name, settings, error))
      return FALSE;
  }
  return settings->format != TN_FORMAT_CSV || save_summaries(query, input, settings, error);
}

static gboolean check_request(TnQueryOptions *options, const TnReport *report,
                              const Settings *settings, GError **error) {
  char **operands = tn_query_options_get_operands(options);
  gboolean all = g_str_equal(operands[0], "all");
  if (report == NULL && !all)
    return tn_fail(error, TN_ERROR_USAGE, _("there is no %s report; “tenure report” lists them"),
                   operands[0]);
  if ((all || settings->output != NULL) &&
      !tn_check_output_is_no_input(settings->output, operands + 1, error))
    return FALSE;
  if (!all && operands[2] != NULL &&
      !(report->flags & (TN_REPORT_TAKES_BASELINE | TN_REPORT_NEEDS_BASELINE)))
    return tn_fail(error, TN_ERROR_USAGE, _("the %s report takes one input"), report->name);
  return all || tn_query_options_check(options, report, error);
}

static int run_report(int argc, char **argv, GError **error) {
  if (argc == 1) {
    list_reports();
    return TN_EXIT_DONE;
  }
  g_auto(Settings) settings = {.max_rows = DEFAULT_ROWS};
  const GOptionEntry entries[] = {
      {"format", 0, 0, G_OPTION_ARG_STRING, &settings.format_name,
       N_("table, csv, json or markdown"), "FORMAT"},
      {"top", 0, 0, G_OPTION_ARG_INT, &settings.max_rows, N_("Rows in a table; 0 for all"), "N"},
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &settings.output, N_("Write to a file"), "OUT"},
      {"force", 'f', 0, G_OPTION_ARG_NONE, &settings.force, N_("Replace an existing file")},
      {NULL},
  };
  g_autoptr(TnQueryOptions) options =
      tn_query_options_parse(&tn_command_report, entries, argv, 2, 3, error);
  if (options == NULL || !tn_parse_format(settings.format_name, &settings.format, error))
    return TN_EXIT_USAGE;
  char **operands = tn_query_options_get_operands(options);
  const TnReport *report = tn_report_find(operands[0]);
  const TnQuery *query = check_request(options, report, &settings, error)
                             ? tn_query_options_open(options, operands + 1, error)
                             : NULL;
  if (query == NULL)
    return TN_EXIT_FAILED;
  if (report == NULL)
    return save_all(query, operands[g_strv_length(operands) - 1], &settings, error)
               ? TN_EXIT_DONE
               : TN_EXIT_FAILED;
  g_autoptr(TnTable) table = tn_report_run(report, query, error);
  if (table == NULL)
    return TN_EXIT_FAILED;
  if (settings.output != NULL)
    return save_table(table, settings.output, &settings, error) ? TN_EXIT_DONE : TN_EXIT_FAILED;
  tn_print_table(table, settings.format, settings.max_rows);
  return TN_EXIT_DONE;
}

const TnCommand tn_command_report = {
    "report", "KIND INPUT [NEWER-INPUT] [--format table|csv|json] [filters]",
    N_("Print a report; “tenure report” alone lists the kinds"), NULL, run_report};
