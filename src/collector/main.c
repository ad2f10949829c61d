/* tenure-collect: records into journal files, with nothing but libc. */
#include "collector/console.h"
#include "collector/journal-files.h"
#include "collector/server.h"
#include "config.h"

#include <string.h>

static const char PROGRAM[] = "tenure-collect";

typedef struct {
  TnJournalFiles files;
  TnCollector *collector;
  TnChannel cancel;
} Collection;

static TnCollector *start(void *data, const TnRecordOptions *options, TnFailure *failure) {
  Collection *self = data;
  if (options->trace_path != NULL || options->trace_command != NULL) {
    tn_failure_set(
        failure, TN_FAILURE_USAGE,
        "Use --trace-calls here, and give --trace-to or --trace-command to \"tenure import\"");
    return NULL;
  }
  if (!tn_journal_files_open(&self->files, PROGRAM, options, failure))
    return NULL;
  self->collector =
      tn_collector_start(options, tn_journal_files_write, &self->files, self->cancel, failure);
  if (self->collector == NULL)
    tn_journal_files_close(&self->files, false, NULL);
  return self->collector;
}

static bool finish(void *data, bool keep, TnFailure *failure) {
  Collection *self = data;
  keep = tn_collector_wait(self->collector, failure) && keep;
  return tn_journal_files_close(&self->files, keep, failure);
}

int main(int argc, char **argv) {
  if (argc < 2 || strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
    tn_record_options_print_verbs(PROGRAM, argc < 2 ? stderr : stdout);
    return argc < 2 ? 2 : 0;
  }
  if (strcmp(argv[1], "--version") == 0)
    return printf("%s %s\n", PROGRAM, TN_VERSION) < 0;
  if (strcmp(argv[1], TN_LINK_VERB) == 0)
    return tn_server_run(PROGRAM);
  TnRecordOptions options;
  TnFailure failure;
  if (!tn_record_options_parse(&options, argv + 1, &failure) ||
      (options.gui && !tn_failure_set(&failure, TN_FAILURE_USAGE,
                                      "This program has no window; use --gui with tenure")) ||
      (options.via != NULL &&
       !tn_failure_set(&failure, TN_FAILURE_USAGE,
                       "This program is the far end of --via; use that with tenure")))
    return tn_console_fail(PROGRAM, &failure);
  bool is_attached = options.verb == TN_VERB_ATTACH || options.verb == TN_VERB_SNAPSHOT;
  Collection collection = {.cancel = is_attached ? tn_launch_catch_interrupts() : TN_CHANNEL_NONE};
  int status = tn_console_run(&(TnConsole){PROGRAM, collection.cancel, &collection, start, finish},
                              &options);
  tn_collector_free(collection.collector);
  return status;
}
