#include <glib/gi18n.h>

#include "analysis/language.h"
#include "cli/query-options.h"
#include "exports/export.h"
#include "util/output-file.h"

#define MAX_PICTURE_SIDE 16384

extern const TnCommand tn_command_export;

static const char *const picture_formats[] = {"svg", "png", "pdf", NULL};

typedef struct {
  const char *format;
  const char *output;
  gboolean force, dark;
  int width, height;
} Picture;

static gboolean may_write(const Picture *picture, GError **error) {
  g_autoptr(TnOutputFile) trial =
      tn_output_file_new(picture->output, picture->force ? TN_DRAFT_REPLACE : 0, error);
  return trial != NULL;
}

static gboolean save_picture(const Picture *picture, const TnReport *report, const TnQuery *query,
                             GError **error) {
  g_autoptr(TnTable) table = tn_report_run(report, query, error);
  if (table == NULL)
    return FALSE;
  g_autoptr(TnChart) chart = report->new_chart(query, table, error);
  if (chart == NULL)
    return *error == NULL && tn_fail(error, TN_ERROR_ABSENT, _("There is nothing to draw."));
  TnPalette palette = tn_palette_for_style(picture->dark);
  return may_write(picture, error) &&
         tn_chart_save(chart, picture->output, picture->width, picture->height, &palette, error);
}

static gboolean check_picture(const Picture *picture, const TnReport *report, GError **error) {
  g_autofree char *suffix = g_strconcat(".", picture->format, NULL);
  g_autofree char *name = g_ascii_strdown(picture->output, -1);
  if (!g_str_has_suffix(name, suffix))
    return tn_fail(error, TN_ERROR_USAGE, _("the output's name must end in %s"), suffix);
  if (MIN(picture->width, picture->height) < 100 ||
      MAX(picture->width, picture->height) > MAX_PICTURE_SIDE)
    return tn_fail(error, TN_ERROR_USAGE, _("--width and --height go from 100 to %d"),
                   MAX_PICTURE_SIDE);
  if (report != NULL && report->new_chart != NULL)
    return TRUE;
  g_autoptr(GString) names = g_string_new(NULL);
  for (const TnReport *const *other = tn_reports_get_all(); *other != NULL; other++)
    if ((*other)->new_chart != NULL)
      g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", (*other)->name);
  return tn_fail(error, TN_ERROR_USAGE, _("--chart takes one of: %s"), names->str);
}

static gboolean fail_on_format(const char *format, GError **error) {
  g_autoptr(GString) names = g_string_new(NULL);
  for (const TnExport *const *export = tn_exports_get_all(); *export != NULL; export ++)
    g_string_append_printf(names, "%s, ", (*export)->name);
  return tn_fail(error, TN_ERROR_USAGE, _("“%s” is not one of: %ssvg, png, pdf"), format,
                 names->str);
}

static gboolean export(TnQueryOptions *options, Picture *picture, const char *chart_name,
                       GError **error) {
  char **inputs = tn_query_options_get_operands(options);
  picture->format = *inputs++;
  if (!tn_check_output_is_no_input(picture->output, inputs, error))
    return FALSE;
  if (g_strv_contains(picture_formats, picture->format)) {
    const TnReport *report = tn_report_find(chart_name != NULL ? chart_name : "timeline");
    if (!check_picture(picture, report, error) || !tn_query_options_check(options, report, error))
      return FALSE;
    const TnQuery *query = tn_query_options_open(options, inputs, error);
    return query != NULL && save_picture(picture, report, query, error);
  }
  const TnExport *format = tn_export_find(picture->format);
  if (format == NULL)
    return fail_on_format(picture->format, error);
  if (inputs[1] != NULL)
    return tn_fail(error, TN_ERROR_USAGE, _("the %s export takes one input"), format->name);
  if (!g_str_equal(format->name, "html"))
    tn_language_use_plain();
  const TnQuery *query = tn_query_options_open(options, inputs, error);
  if (query == NULL || !tn_export_save(format, query, picture->output, picture->force, error))
    return FALSE;
  tn_print_losses(query->recording);
  return TRUE;
}

static void list_formats(void) {
  printf("%s\n", _("Formats:"));
  for (const TnExport *const *format = tn_exports_get_all(); *format != NULL; format++)
    printf("  %-20s %s\n", (*format)->name, _((*format)->title));
  for (const char *const *name = picture_formats; *name != NULL; name++)
    printf("  %-20s %s\n", *name, _("The chart of the report that --chart names"));
}

static int run_export(int argc, char **argv, GError **error) {
  if (argc == 1) {
    list_formats();
    return TN_EXIT_DONE;
  }
  g_autofree char *output = NULL;
  g_autofree char *chart_name = NULL;
  g_autofree char *weight = NULL;
  Picture picture = {.width = 1200, .height = 700};
  const GOptionEntry entries[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_("The file to write"), "OUT"},
      {"force", 'f', 0, G_OPTION_ARG_NONE, &picture.force, N_("Replace an existing file")},
      {"weight", 0, 0, G_OPTION_ARG_STRING, &weight,
       N_("Of stacks: bytes, objects, calls, time or samples"), "WHAT"},
      {"chart", 0, 0, G_OPTION_ARG_STRING, &chart_name, N_("The report to draw"), "KIND"},
      {"width", 0, 0, G_OPTION_ARG_INT, &picture.width, N_("The picture's width"), "PIXELS"},
      {"height", 0, 0, G_OPTION_ARG_INT, &picture.height, N_("The picture's height"), "PIXELS"},
      {"dark", 0, 0, G_OPTION_ARG_NONE, &picture.dark, N_("Draw in the dark style")},
      {NULL},
  };
  g_autoptr(TnQueryOptions) options =
      tn_query_options_parse(&tn_command_export, entries, argv, 2, 3, error);
  picture.output = output;
  if (options != NULL)
    tn_query_options_set(options, "weight", weight);
  return options != NULL && export(options, &picture, chart_name, error) ? TN_EXIT_DONE
                                                                         : TN_EXIT_FAILED;
}

const TnCommand tn_command_export = {
    "export", "FORMAT INPUT -o OUT [--chart KIND] [filters]",
    N_("Write another tool's format, or a chart as svg, png or pdf"), NULL, run_export};
