#include "collector/listing.h"

#include "collector/text.h"
#include "collector/variables.h"
#include "journal/format.h"
#include "journal/path.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_format(const char *format, const char *name) {
  return format != NULL && strcmp(format, name) == 0;
}

static int widen(int width, const char *text) {
  return (int)strlen(text) > width ? (int)strlen(text) : width;
}

static void print_table(const TnTarget *targets, size_t count) {
  static const char ROW[] = "%7s  %-*s  %-*s  %-*s  %8s  %-*s  %s%s\n";
  int name = widen(0, "NAME");
  int user = widen(0, "USER");
  int runtime = widen(0, "unknown");
  int state = widen(0, "STATE");
  for (const TnTarget *target = targets; target < targets + count; target++) {
    name = widen(name, target->name);
    user = widen(user, target->user);
    runtime = widen(runtime, target->runtime);
    state = widen(state, tn_target_describe_access(target));
  }
  printf(ROW, "PID", name, "NAME", user, "USER", runtime, ".NET", "MEMORY", state, "STATE", "",
         "COMMAND");
  for (const TnTarget *target = targets; target < targets + count; target++) {
    char pid[16];
    char memory[TN_QUANTITY_SIZE];
    snprintf(pid, sizeof pid, "%u", target->pid);
    printf(ROW, pid, name, target->name, user, target->user, runtime,
           target->runtime[0] != '\0' ? target->runtime : "unknown",
           tn_text_format_bytes(target->resident_bytes, memory), state,
           tn_target_describe_access(target), target->in_container ? "[container] " : "",
           target->command);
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
    fputs("No .NET process is running.\n", stderr);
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
    return tn_failure_set(failure, TN_FAILURE_OTHER, "Cannot find the current folder: %s",
                          strerror(errno));
  if ((size_t)snprintf(settings.output_path, sizeof settings.output_path, "%s%s%s", folder,
                       strlen(folder) > 1 ? TN_PATH_SEPARATOR : "",
                       output) >= sizeof settings.output_path ||
      strchr(settings.output_path, '\n') != NULL)
    return tn_failure_set(failure, TN_FAILURE_USAGE,
                          "The output's path is too long, or has a line break");
  TnVariables variables;
  if (!tn_variables_init(&variables, &settings, failure))
    return false;
  for (char **variable = variables.list; *variable != NULL; variable++)
    print_variable(*variable, options->format);
  return true;
}
