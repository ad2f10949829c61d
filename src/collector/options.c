#include "collector/options.h"

#include "base/time-units.h"
#include "collector/providers.h"
#include "collector/settings-file.h"
#include "journal/segments.h"
#include "system/text.h"
#include "system/words.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
  KIND_SWITCH,
  KIND_TEXT,
  KIND_CHOICE,
  KIND_DURATION,
  KIND_BYTES,
  KIND_MODE,
  KIND_PROVIDER,
  KIND_PROVIDER_FILE,
  KIND_PATTERN,
} Kind;

enum {
  RUN = 1 << TN_VERB_RUN,
  ATTACH = 1 << TN_VERB_ATTACH,
  SNAPSHOT = 1 << TN_VERB_SNAPSHOT,
  CONTROL = 1 << TN_VERB_CONTROL,
  PS = 1 << TN_VERB_PS,
  ENV = 1 << TN_VERB_ENV,
};

typedef struct {
  const char *name;
  char letter;
  unsigned verbs;
  Kind kind;
  size_t offset;
  const char *value; /* For help; of a choice, the choices between bars. */
  const char *help;
} Option;

#define FIELD(name) offsetof(TnRecordOptions, name)

static const Option OPTIONS[] = {
    {"output", 'o', RUN | ATTACH | SNAPSHOT, KIND_TEXT, FIELD(output), "OUT",
     N_("Write to OUT, and not to a new name in this folder")},
    {"output", 'o', ENV, KIND_TEXT, FIELD(output), "OUT",
     /* xgettext:no-c-format */
     N_("The journal to write; %p is the pid")},
    {"force", 'f', RUN | ATTACH | SNAPSHOT, KIND_SWITCH, FIELD(force), NULL,
     N_("Replace OUT if it exists")},
    {"max-size", 0, RUN | ATTACH | ENV, KIND_BYTES, FIELD(settings.max_bytes), "SIZE",
     N_("Keep only the newest SIZE of each journal (tenure-collect, env)")},
    {"settings", 0, RUN | ATTACH | SNAPSHOT | ENV, KIND_TEXT, FIELD(settings_path), "FILE",
     N_("Read options from FILE, as lines of NAME = VALUE")},
    {"gui", 0, RUN | ATTACH | SNAPSHOT, KIND_SWITCH, FIELD(gui), NULL, N_("Record in the window")},
    {"via", 0, RUN | ATTACH | SNAPSHOT | CONTROL | PS, KIND_TEXT, FIELD(via), "COMMAND",
     N_("Use tenure-collect through COMMAND, such as 'ssh HOST'")},
    {"allocations", 0, RUN | ENV, KIND_MODE, FIELD(settings.allocations), "exact|sampled|off",
     N_("Every allocation (the default), a sample, or none")},
    {"allocations", 0, ATTACH, KIND_MODE, FIELD(settings.allocations), "sampled|off",
     N_("A sample of allocations (the default), or none")},
    {"paused", 0, RUN | ATTACH | ENV, KIND_SWITCH, FIELD(settings.paused), NULL,
     N_("Record no allocations or calls until told to resume")},
    {"calls", 0, RUN | ENV, KIND_SWITCH, FIELD(settings.calls), NULL,
     N_("Count and time calls, in all assemblies but the framework's")},
    {"include", 0, RUN | ENV, KIND_PATTERN, FIELD(settings.include), "PATTERN",
     N_("Only in Namespace.Type.Method or assembly:NAME; may be repeated")},
    {"exclude", 0, RUN | ENV, KIND_PATTERN, FIELD(settings.exclude), "PATTERN",
     N_("Not in these; may be repeated")},
    {"trace-calls", 0, RUN | ENV, KIND_SWITCH, FIELD(settings.trace_calls), NULL,
     N_("Also list every call, as JSON Lines beside OUT")},
    {"trace-values", 0, RUN | ENV, KIND_SWITCH, FIELD(settings.trace_values), NULL,
     N_("The same, with arguments and results; they may hold secrets")},
    {"trace-to", 0, RUN, KIND_TEXT, FIELD(trace_path), "FILE", N_("Write that list to FILE")},
    {"trace-command", 0, RUN, KIND_TEXT, FIELD(trace_command), "COMMAND",
     N_("Feed that list to a shell command")},
    {"duration", 0, RUN | ATTACH, KIND_DURATION, FIELD(duration_ms), "SECONDS",
     N_("Stop recording after this long; the program runs on")},
    {"snapshot-at-exit", 0, RUN | ATTACH | ENV, KIND_SWITCH, FIELD(settings.snapshot_at_exit), NULL,
     N_("Take a snapshot as the program exits")},
    {"snapshot-every", 0, RUN | ATTACH | ENV, KIND_DURATION, FIELD(settings.snapshot_interval_ms),
     "SECONDS", N_("Take snapshots on a timer")},
    {"snapshot-at-heap", 0, RUN | ATTACH | ENV, KIND_BYTES, FIELD(settings.snapshot_heap_bytes),
     "SIZE", N_("Take a snapshot once the heap passes SIZE, such as 500MB")},
    {"string-values", 0, RUN | ATTACH | SNAPSHOT | ENV, KIND_SWITCH, FIELD(settings.string_values),
     NULL, N_("Keep the text of strings in snapshots; it may hold secrets")},
    {"provider", 0, RUN | ATTACH | ENV, KIND_PROVIDER, FIELD(settings.providers),
     "NAME:KEYWORDS:LEVEL", N_("Record this provider's events too; may be repeated")},
    {"providers", 0, RUN | ATTACH | ENV, KIND_PROVIDER_FILE, FIELD(settings.providers), "FILE",
     N_("The same, from a file with one provider a line")},
    {"check-stacks", 0, RUN | ENV, KIND_SWITCH, FIELD(settings.check_stacks), NULL,
     N_("Check each stack against the runtime's own walk; slow")},
    {"directory", 'C', RUN, KIND_TEXT, FIELD(folder), "FOLDER", N_("Run the command in FOLDER")},
    {"eventpipe", 0, ATTACH | SNAPSHOT, KIND_SWITCH, FIELD(event_pipe), NULL,
     N_("Use the runtime's events, and load nothing into the process")},
    {"format", 0, PS, KIND_CHOICE, FIELD(format), "table|json", N_("How to print the list")},
    {"format", 0, ENV, KIND_CHOICE, FIELD(format), "plain|shell|systemd",
     N_("NAME=VALUE, export lines, or Environment= lines")},
    {"help", 'h', ~0U, KIND_SWITCH, FIELD(help), NULL, N_("Show this help")},
};
enum { OPTION_COUNT = sizeof OPTIONS / sizeof *OPTIONS };

static const struct {
  const char *name;
  const char *synopsis;
  const char *summary;
} VERBS[TN_N_VERBS] = {
    {"run", TN_SYNOPSIS_RUN, N_("Runs a command, and records the .NET processes that it starts.")},
    {"attach", TN_SYNOPSIS_ATTACH,
     N_("Records a running process, until it exits or you press Ctrl+C.")},
    {"snapshot", TN_SYNOPSIS_SNAPSHOT,
     N_("Takes a heap snapshot. Without OUT, it joins the recording under way, if any.")},
    {"control", TN_SYNOPSIS_CONTROL, N_("Steers the recording of a process.")},
    {"ps", TN_SYNOPSIS_PS, N_("Lists the .NET processes.")},
    {"env", TN_SYNOPSIS_ENV, N_("Prints the variables that make a service record itself.")},
};

static TnVerb find_verb(const char *name) {
  TnVerb verb = 0;
  while (verb < TN_N_VERBS && strcmp(VERBS[verb].name, name) != 0)
    verb++;
  return verb;
}

static bool is_choice(const char *choices, const char *text) {
  for (size_t length; *choices != '\0'; choices += length + (choices[length] == '|')) {
    length = strcspn(choices, "|");
    if (strlen(text) == length && strncmp(choices, text, length) == 0)
      return true;
  }
  return false;
}

static bool parse_milliseconds(const char *text, uint64_t *milliseconds) {
  uint64_t nanoseconds = 0;
  tn_text_parse_duration(text, &nanoseconds);
  *milliseconds = (nanoseconds + TN_NS_PER_MS - 1) / TN_NS_PER_MS;
  return nanoseconds > 0;
}

static bool add_pattern(char list[TN_SETTINGS_PATH_SIZE], const char *pattern) {
  size_t length = strlen(list);
  size_t room = TN_SETTINGS_PATH_SIZE - length;
  int added =
      snprintf(list + length, room, "%s%s", length > 0 ? TN_PATTERN_SEPARATOR : "", pattern);
  return *pattern != '\0' && (size_t)added < room;
}

static bool store_value(const Option *option, const char *text, void *field) {
  switch (option->kind) {
  case KIND_SWITCH:
    *(bool *)field = true;
    return text == NULL;
  case KIND_TEXT:
  case KIND_CHOICE:
    *(const char **)field = text;
    return option->kind == KIND_TEXT ? *text != '\0' : is_choice(option->value, text);
  case KIND_PATTERN:
    return add_pattern(field, text);
  case KIND_DURATION:
    return parse_milliseconds(text, field);
  case KIND_BYTES:
    return tn_text_parse_bytes(text, field) && *(uint64_t *)field > 0;
  case KIND_MODE:
    for (TnRecordAllocations mode = 0; mode <= TN_RECORD_ALLOCATIONS_OFF; mode++)
      if (strcmp(text, tn_record_allocations_get_name(mode)) == 0)
        *(TnRecordAllocations *)field = mode;
    return is_choice(option->value, text);
  default:
    return false;
  }
}

/* Understands --name, --name=VALUE, -n and -nVALUE. */
static const Option *find_option(TnVerb verb, const char *argument, const char **value) {
  bool is_long = argument[1] == '-';
  size_t length = is_long ? strcspn(argument + 2, "=") : 0;
  const char *rest = argument + 2 + length;
  *value = *rest != '\0' ? rest + is_long : NULL;
  for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
    bool matches =
        is_long ? strlen(option->name) == length && strncmp(option->name, argument + 2, length) == 0
                : option->letter == argument[1];
    if (matches && (option->verbs & 1U << verb) != 0)
      return option;
  }
  return NULL;
}

static bool apply_option(TnRecordOptions *self, const Option *option, const char *value,
                         TnFailure *failure) {
  char *field = (char *)self + option->offset;
  if (option->kind == KIND_PROVIDER)
    return tn_providers_add(field, sizeof self->settings.providers, value, failure);
  if (option->kind == KIND_PROVIDER_FILE)
    return tn_providers_add_file(field, sizeof self->settings.providers, value, failure);
  return store_value(option, value, field) ||
         tn_failure_set(failure, TN_FAILURE_USAGE, _("--%s takes %s, and not \"%s\""), option->name,
                        option->value != NULL ? option->value : _("no value"), value);
}

/* Moves `*next` past the option and its value. */
static bool parse_option(TnRecordOptions *self, char *const **next, TnFailure *failure) {
  const char *argument = *(*next)++;
  const char *value;
  const Option *option = find_option(self->verb, argument, &value);
  if (option == NULL)
    return tn_failure_set(failure, TN_FAILURE_USAGE, _("%s has no option %s; see %s --help"),
                          VERBS[self->verb].name, argument, VERBS[self->verb].name);
  if (option->kind != KIND_SWITCH && value == NULL) {
    if (**next == NULL || strcmp(**next, "--") == 0)
      return tn_failure_set(failure, TN_FAILURE_USAGE, _("%s needs %s"), argument, option->value);
    value = *(*next)++;
  }
  return apply_option(self, option, value, failure);
}

static bool apply_setting(TnRecordOptions *self, char *name, char *value, TnFailure *failure) {
  tn_text_lower(name);
  char argument[64];
  snprintf(argument, sizeof argument, "--%s", name);
  const char *unused;
  const Option *option = find_option(self->verb, argument, &unused);
  if (option == NULL || option->offset == FIELD(settings_path))
    return tn_failure_set(failure, TN_FAILURE_USAGE, _("%s has no setting \"%s\""),
                          VERBS[self->verb].name, name);
  if (value != NULL && (option->kind == KIND_SWITCH || option->kind == KIND_MODE))
    tn_text_lower(value);
  if (option->kind != KIND_SWITCH)
    return apply_option(self, option, value != NULL ? value : "", failure);
  bool is_on = value == NULL || is_choice("yes|true|on|1", value);
  *(bool *)((char *)self + option->offset) = is_on;
  return is_on || is_choice("no|false|off|0", value) ||
         tn_failure_set(failure, TN_FAILURE_USAGE, _("%s takes yes or no, and not \"%s\""), name,
                        value);
}

static bool apply_settings_file(TnRecordOptions *self, const char *path, TnFailure *failure) {
  if (!tn_settings_file_read(path, self->settings_text, sizeof self->settings_text, failure))
    return false;
  int line = 0;
  TnFailure cause;
  for (char *text = self->settings_text, *name, *value;
       tn_settings_file_next(&text, &line, &name, &value);)
    if (!apply_setting(self, name, value, &cause))
      return tn_failure_set(failure, TN_FAILURE_USAGE, _("%s, line %d: %s"), path, line,
                            cause.message);
  return true;
}

static bool parse_pid(TnRecordOptions *self, const char *text, TnFailure *failure) {
  unsigned long long pid = strtoull(text, NULL, 10);
  self->pid = (uint32_t)pid;
  return (text[strspn(text, "0123456789")] == '\0' && pid > 0 && pid <= UINT32_MAX) ||
         tn_failure_set(failure, TN_FAILURE_USAGE,
                        _("\"%s\" is not a process id; \"tenure ps\" lists them"), text);
}

static bool fail_with_synopsis(TnVerb verb, const char *problem, TnFailure *failure) {
  return tn_failure_set(failure, TN_FAILURE_USAGE, _("%s; use: %s %s"), problem, VERBS[verb].name,
                        VERBS[verb].synopsis);
}

/* `rest` is what follows the options and the pid. */
static bool parse_rest(TnRecordOptions *self, char *const *rest, TnFailure *failure) {
  if (self->verb == TN_VERB_RUN) {
    self->command = rest;
    return *rest != NULL || fail_with_synopsis(self->verb, _("No command to run"), failure);
  }
  if (self->verb == TN_VERB_CONTROL) {
    if (*rest == NULL || !is_choice("pause|resume|stop|status|mark|calls|allocations", *rest))
      return fail_with_synopsis(self->verb, _("No such action"), failure);
    self->action = *rest++;
    self->words = rest;
    if (is_choice("calls|allocations", self->action) &&
        (*rest == NULL || !is_choice("on|off", *rest++)))
      return fail_with_synopsis(self->verb, _("A switch is on or off"), failure);
    if (strcmp(self->action, "mark") == 0)
      return *rest != NULL || fail_with_synopsis(self->verb, _("A mark needs a text"), failure);
  }
  return *rest == NULL || fail_with_synopsis(self->verb, _("Too many arguments"), failure);
}

/* Each option about calls implies those that it builds on. */
static void imply_calls(TnRecordOptions *self) {
  TnSettings *settings = &self->settings;
  settings->trace_calls |=
      settings->trace_values || self->trace_path != NULL || self->trace_command != NULL;
  settings->calls |=
      settings->trace_calls || *settings->include != '\0' || *settings->exclude != '\0';
}

static bool parse_arguments(TnRecordOptions *self, char *const *arguments, TnFailure *failure) {
  bool needs_pid = (1U << self->verb & (ATTACH | SNAPSHOT | CONTROL)) != 0;
  bool in_options = true;
  char *const *next = arguments + 1;
  while (*next != NULL && !self->help) {
    bool parsed = true;
    if (in_options && strcmp(*next, "--") == 0) {
      in_options = false;
      next++;
    } else if (in_options && (*next)[0] == '-' && (*next)[1] != '\0') {
      parsed = parse_option(self, &next, failure);
    } else if (needs_pid && self->pid == 0) {
      parsed = parse_pid(self, *next++, failure);
    } else {
      break;
    }
    if (!parsed)
      return false;
  }
  if (self->help)
    return true;
  if (needs_pid && self->pid == 0)
    return fail_with_synopsis(self->verb, _("No process id"), failure);
  imply_calls(self);
  return parse_rest(self, next, failure);
}

bool tn_record_options_parse(TnRecordOptions *self, char *const *arguments, TnFailure *failure) {
  *self = (TnRecordOptions){.verb = find_verb(*arguments)};
  if (self->verb == TN_N_VERBS)
    return tn_failure_set(failure, TN_FAILURE_USAGE, _("There is no command \"%s\"; see --help"),
                          *arguments);
  if (!parse_arguments(self, arguments, failure))
    return false;
  const char *path = self->settings_path;
  if (path != NULL && !self->help) { /* The command line wins over the file. */
    *self = (TnRecordOptions){.verb = self->verb};
    if (!apply_settings_file(self, path, failure) || !parse_arguments(self, arguments, failure))
      return false;
  }
  return self->settings.max_bytes == 0 || self->settings.max_bytes >= TN_SEGMENTS_LEAST_CAP_BYTES ||
         tn_failure_set(failure, TN_FAILURE_USAGE, _("--max-size takes 1MB or more"));
}

void tn_record_options_print_help(TnVerb verb, const char *program, FILE *out) {
  fprintf(out, "%s %s %s %s\n\n%s\n\n", _("Usage:"), program, VERBS[verb].name,
          VERBS[verb].synopsis, _(VERBS[verb].summary));
  for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++) {
    if ((option->verbs & 1U << verb) == 0)
      continue;
    char name[64];
    snprintf(name, sizeof name, "--%s %s", option->name,
             option->value != NULL ? option->value : "");
    if (option->letter != 0)
      fprintf(out, "  -%c, %-32s %s\n", option->letter, name, _(option->help));
    else
      fprintf(out, "      %-32s %s\n", name, _(option->help));
  }
}

void tn_record_options_print_verbs(const char *program, FILE *out) {
  fprintf(out, "Usage:\n");
  for (TnVerb verb = 0; verb < TN_N_VERBS; verb++)
    fprintf(out, "  %s %s %s\n      %s\n", program, VERBS[verb].name, VERBS[verb].synopsis,
            VERBS[verb].summary);
}
