#include "analysis/language.h"
#include "app/application.h"
#include "app/base/job.h"
#include "session/session.h"

static gboolean is_recording_verb(const char *word) {
  return g_strv_contains((const char *[]){"run", "attach", "snapshot", NULL}, word);
}

/* A recording stays in this process, even if Tenure is open already: the program is to have this
 * terminal, folder and environment. */
static GApplication *new_recording_application(const TnRecordOptions *options) {
  g_autoptr(GApplication) first = tn_application_new(options, 0);
  if (g_application_register(first, NULL, NULL) && !g_application_get_is_remote(first))
    return g_steal_pointer(&first);
  g_clear_object(&first);
  return tn_application_new(options, G_APPLICATION_NON_UNIQUE);
}

int main(int argc, char **argv) {
  static TnRecordOptions options;
  tn_language_init();
  g_set_prgname("tenure-gui");
  g_set_application_name("Tenure");

  gboolean records = argc > 1 && is_recording_verb(argv[1]);
  g_autoptr(GError) error = NULL;
  if (records && !tn_session_parse_options(&options, argv + 1, &error)) {
    g_printerr("tenure-gui: %s\n", error->message);
    return TN_EXIT_WRONG_USAGE;
  }
  if (options.help) {
    tn_record_options_print_help(options.verb, "tenure-gui", stdout);
    return EXIT_SUCCESS;
  }
  g_autoptr(GApplication) application =
      records ? new_recording_application(&options) : tn_application_new(NULL, 0);
  int status = g_application_run(application, records ? 1 : argc, argv);
  tn_jobs_wait();
  return status;
}
