#include "session/flatpak.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "system/installed.h"
#include "util/error.h"

static const char INFO_PATH[] = "/.flatpak-info";
static const char APP_FOLDER[] = "/app/";

gboolean tn_flatpak_is_around(void) {
  return g_file_test(INFO_PATH, G_FILE_TEST_EXISTS);
}

char *tn_flatpak_dup_host_path(const char *path) {
  g_autoptr(GKeyFile) info = g_key_file_new();
  g_autofree char *app_path =
      g_str_has_prefix(path, APP_FOLDER) && g_key_file_load_from_file(info, INFO_PATH, 0, NULL)
          ? g_key_file_get_string(info, "Instance", "app-path", NULL)
          : NULL;
  return app_path != NULL ? g_build_filename(app_path, path + strlen(APP_FOLDER), NULL)
                          : g_strdup(path);
}

/* Without --watch-bus, which would signal the collector: it ends when its input does. */
GStrv tn_flatpak_dup_collector_command(char *const *arguments, GError **error) {
  char collector[TN_PATH_SIZE];
  if (!tn_installed_find((const char *[]){".", "../collector", NULL}, "tenure-collect",
                         collector)) {
    tn_fail(error, TN_ERROR_FAILED, _("This Flatpak lacks tenure-collect; install it again"));
    return NULL;
  }
  g_autofree char *on_host = tn_flatpak_dup_host_path(collector);
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_strv_builder_add_many(words, TN_FLATPAK_ON_HOST, on_host, NULL);
  g_strv_builder_addv(words, (const char **)arguments);
  return g_strv_builder_end(words);
}

void tn_flatpak_exec_collector(char *const *arguments, GError **error) {
  g_auto(GStrv) command = tn_flatpak_dup_collector_command(arguments, error);
  if (command != NULL && execvp(command[0], command) != 0)
    tn_fail(error, TN_ERROR_FAILED, _("Cannot run %s: %s"), command[0], g_strerror(errno));
}
