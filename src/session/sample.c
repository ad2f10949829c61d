#include <glib/gi18n.h>

#include "config.h"
#include "session/flatpak.h"
#include "session/session.h"
#include "system/installed.h"

static char *find_dotnet(void) {
  const char *root = g_getenv("DOTNET_ROOT");
  g_autofree char *in_root = root != NULL ? g_build_filename(root, "dotnet", NULL) : NULL;
  g_autofree char *in_home = g_build_filename(g_get_home_dir(), ".dotnet", "dotnet", NULL);
  const char *const candidates[] = {"dotnet", in_root, in_home};
  char *found = NULL;
  for (gsize index = 0; index < G_N_ELEMENTS(candidates) && found == NULL; index++)
    found = candidates[index] != NULL ? g_find_program_in_path(candidates[index]) : NULL;
  return found;
}

GStrv tn_session_dup_sample_command(GError **error) {
  static const char *const folders[] = {(TN_PKGDATADIR_FROM_BINDIR "/sample"), "../../data/sample",
                                        "../data/sample", NULL};
  g_autofree char *dotnet = tn_flatpak_is_around() ? g_strdup("dotnet") : find_dotnet();
  char sample[TN_PATH_SIZE];
  if (dotnet == NULL) {
    tn_fail(error, TN_ERROR_FAILED,
            _("The sample needs .NET 8 or later; install it, and put dotnet on the PATH"));
    return NULL;
  }
  if (!tn_installed_find(folders, "Shop.dll", sample)) {
    tn_fail(error, TN_ERROR_FAILED,
            _("Tenure was built without the sample; install the .NET SDK and build it again"));
    return NULL;
  }
  g_autofree char *on_host = tn_flatpak_dup_host_path(sample);
  return g_strdupv((char *[]){dotnet, on_host, NULL});
}
