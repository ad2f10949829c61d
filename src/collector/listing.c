#include "collector/listing.h"

#include "base/path.h"
#include "collector/variables.h"
#include "journal/format.h"
#include "system/text.h"
#include "system/words.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_format(const char *format, const char *name) {
  return format != NULL && strcmp(format, name) == 0;
}

enum { PID, NAME, USER, RUNTIME, MEMORY, STATE, COMMAND, COLUMN_COUNT };
enum { COMMAND_SIZE = 81, CELL_SIZE = 128 };

/* Row 0 has the headings. */
static void format_cell(const TnTarget *targets, size_t row, int column, char out[CELL_SIZE]) {
  static const char *const HEADINGS[] = {N_("PID"),    N_("NAME"),  N_("USER"),   ".NET",
                                         N_("MEMORY"), N_("STATE"), N_("COMMAND")};
  if (row == 0) {
    tn_text_copy(out, CELL_SIZE, _(HEADINGS[column]));
    return;
  }
  const TnTarget *target = &targets[row - 1];
  char command[COMMAND_SIZE];
  bool is_whole = tn_text_copy(command, sizeof command, target->command);
  if (column == PID)
    snprintf(out, CELL_SIZE, "%u", target->pid);
  else if (column == NAME || column == USER)
    tn_text_copy(out, CELL_SIZE, column == NAME ? target->name : target->user);
  else if (column == RUNTIME)
    tn_text_copy(out, CELL_SIZE, target->runtime[0] != '\0' ? target->runtime : _("unknown"));
  else if (column == MEMORY)
    tn_text_format_bytes(target->resident_bytes, out);
  else if (column == STATE)
    tn_text_copy(out, CELL_SIZE, _(tn_target_describe_access(target)));
  else
    snprintf(out, CELL_SIZE, "%s%s%s", target->in_container ? _("[container] ") : "", command,
             is_whole ? "" : "...");
}

static void print_table(const TnTarget *targets, size_t count) {
  char cell[CELL_SIZE];
  int widths[COLUMN_COUNT] = {[PID] = 7, [MEMORY] = 8};
  for (size_t row = 0; row <= count; row++)
    for (int column = 0; column < COMMAND; column++) {
      format_cell(targets, row, column, cell);
      if (tn_text_get_width(cell) > widths[column])
        widths[column] = tn_text_get_width(cell);
    }
  for (size_t row = 0; row <= count; row++)
    for (int column = 0; column < COLUMN_COUNT; column++) {
      format_cell(targets, row, column, cell);
      int padding = widths[column] - tn_text_get_width(cell);
      if (column == COMMAND)
        puts(cell);
      else if (column == PID || column == MEMORY)
        printf("%*s%s  ", padding, "", cell);
      else
        printf("%s%*s  ", cell, padding, "");
    }
}

/* A target's text is valid UTF-8 and has no control characters. Empty is unknown. */
static void print_json_text(const char *key, const char *text) {
  const char *quote = *text != '\0' ? "\"" : "";
  printf(", \"%s\": %s", key, *text != '\0' ? quote : "null");
  for (; *text != '\0'; text++)
    printf("%s%c", *text == '"' || *text == '\\' ? "\\" : "", *text);
  fputs(quote, stdout);
}

static void print_json(const TnTarget *targets, size_t count) {
  putchar('[');
  for (const TnTarget *target = targets; target < targets + count; target++) {
    printf("%s\n  {\"pid\": %u", target > targets ? "," : "", target->pid);
    print_json_text("name", target->name);
    print_json_text("user", target->user);
    print_json_text("runtime", target->runtime);
    print_json_text("state", tn_target_describe_access(target));
    print_json_text("command", target->command);
    printf(", \"resident_bytes\": %" PRIu64 ", \"container\": %s}", target->resident_bytes,
           target->in_container ? "true" : "false");
  }
  puts("\n]");
}

void tn_listing_print_targets(const TnTarget *targets, size_t count, const char *format) {
  if (is_format(format, "json"))
    print_json(targets, count);
  else if (count > 0)
    print_table(targets, count);
  else
    fprintf(stderr, "%s\n", _("No .NET process is running."));
}

void tn_listing_print_status(const TnTargetStatus *status) {
  char size[TN_QUANTITY_SIZE];
  if (status->recording)
    printf("state: %s\nallocations: %s\nsnapshots: %u\n", status->paused ? "paused" : "recording",
           tn_record_allocations_get_name(status->allocations), status->snapshots);
  else
    puts("state: not recording");
  if (status->calls != TN_CALLS_ABSENT)
    printf("calls: %s\n", status->calls == TN_CALLS_ON ? "on" : "off");
  printf("heap: %s\n",
         status->heap_bytes != 0 ? tn_text_format_bytes(status->heap_bytes, size) : "unknown");
  printf("resident: %s\n", tn_text_format_bytes(status->resident_bytes, size));
}

/* Prints `text`, with `escape` before each of the `special` characters. */
static void print_escaped(const char *text, const char *special, const char *escape) {
  for (; *text != '\0'; text++)
    printf("%s%c", strchr(special, *text) != NULL ? (*text == '%' ? "%" : escape) : "", *text);
}

static void print_variable(const char *variable, const char *format) {
  const char *value = strchr(variable, '=');
  if (value == NULL) {
    if (is_format(format, "shell"))
      printf("unset %s\n", variable);
  } else if (is_format(format, "shell")) {
    printf("export %.*s='", (int)(value - variable), variable);
    print_escaped(value + 1, "'", "'\\'");
    puts("'");
  } else if (is_format(format, "systemd")) {
    fputs("Environment=\"", stdout);
    print_escaped(variable, "\"\\%", "\\");
    puts("\"");
  } else {
    puts(variable);
  }
}

bool tn_listing_print_variables(const TnRecordOptions *options, TnFailure *failure) {
  TnSettings settings = options->settings;
  const char *output = options->output != NULL ? options->output : "%p" TN_JOURNAL_EXTENSION;
  char folder[TN_PATH_SIZE] = "";
  if (!tn_path_is_absolute(output) && getcwd(folder, sizeof folder) == NULL)
    return tn_failure_set(failure, TN_FAILURE_OTHER, _("Cannot find the current folder: %s"),
                          strerror(errno));
  if ((size_t)snprintf(settings.output_path, sizeof settings.output_path, "%s%s%s", folder,
                       strlen(folder) > 1 ? TN_PATH_SEPARATOR : "",
                       output) >= sizeof settings.output_path ||
      strchr(settings.output_path, '\n') != NULL)
    return tn_failure_set(failure, TN_FAILURE_USAGE,
                          _("The output's path is too long, or has a line break"));
  TnVariables variables;
  if (!tn_variables_init(&variables, &settings, failure))
    return false;
  for (char **variable = variables.list; *variable != NULL; variable++)
    print_variable(*variable, options->format);
  return true;
}
