#include "collector/output-name.h"

#include "collector/host.h"
#include "system/text.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

enum { NAME_SIZE = 64 };

static void name_command(char *const *command, char name[NAME_SIZE]) {
  char arguments[TN_PATH_SIZE] = "";
  size_t size = 0;
  for (; *command != NULL && size < sizeof arguments; command++) {
    tn_text_copy(arguments + size, sizeof arguments - size, *command);
    size += strlen(arguments + size) + 1;
  }
  tn_text_name_program(arguments, size, name, NAME_SIZE);
}

/* A process chooses its own name: keep only what is at home in a file name and in a shell. */
static void tidy(char *name) {
  for (char *next = name; *next != '\0'; next++) {
    bool is_letter = (*next | 0x20) >= 'a' && (*next | 0x20) <= 'z';
    if (!is_letter && strchr(next == name ? "0123456789" : "0123456789.-", *next) == NULL)
      *next = '_';
  }
}

void tn_output_name_choose(const TnRecordOptions *options, const char *extension,
                           char out[TN_PATH_SIZE]) {
  if (options->output != NULL) {
    tn_text_copy(out, TN_PATH_SIZE, options->output);
    return;
  }
  char name[NAME_SIZE] = "";
  TnTarget target = {0};
  TnHost *host = tn_host_of(options);
  if (options->verb == TN_VERB_RUN)
    name_command(options->command, name);
  else if (host->find(host, options->pid, &target, TN_CHANNEL_NONE, NULL) || target.pid != 0)
    tn_text_copy(name, sizeof name, target.name);
  tidy(name);
  char stamp[32];
  struct tm now;
  strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &now));
  snprintf(out, TN_PATH_SIZE, "%s-%s%s", name, stamp, extension);
  for (int number = 2; access(out, F_OK) == 0; number++)
    snprintf(out, TN_PATH_SIZE, "%s-%s-%d%s", name, stamp, number, extension);
}
