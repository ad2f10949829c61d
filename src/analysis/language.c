#include "analysis/language.h"

#include <libintl.h>
#include <locale.h>

#include "config.h"
#include "system/installed.h"

void tn_language_init(void) {
  static const char *const folders[] = {TN_LOCALEDIR_FROM_BINDIR, "../../po", NULL};
  char catalogs[TN_PATH_SIZE];
  setlocale(LC_ALL, "");
  if (tn_installed_find(folders, ".", catalogs))
    bindtextdomain(GETTEXT_PACKAGE, catalogs);
  bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
  textdomain(GETTEXT_PACKAGE);
}

void tn_language_use_plain(void) {
  setlocale(LC_MESSAGES, "C");
  setlocale(LC_NUMERIC, "C");
  setlocale(LC_COLLATE, "C");
}
