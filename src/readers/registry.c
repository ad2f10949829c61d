#include "readers/registry.h"

#include <glib/gi18n.h>

#include "store/store-file.h"

const TnReader *tn_reader_recognize(const guint8 *head, gsize length, GError **error) {
  if (length == 0) {
    tn_fail(error, TN_ERROR_FORMAT, _("it is empty"));
    return NULL;
  }
  if (tn_store_file_recognize(head, length)) {
    tn_fail(error, TN_ERROR_FORMAT, _("it is a Tenure recording, which opens as it is, by name"));
    return NULL;
  }
  g_autoptr(GString) titles = g_string_new(NULL);
  for (const TnReader *const *reader = tn_readers; *reader != NULL; reader++) {
    if ((*reader)->recognize(head, length))
      return *reader;
    g_string_append_printf(titles, ", %s", (*reader)->title);
  }
  tn_fail(error, TN_ERROR_FORMAT, _("not a kind of file that Tenure reads (Tenure recording%s)"),
          titles->str);
  return NULL;
}

const char *tn_explain_unreadable(const char *name) {
  g_autofree char *lower = g_ascii_strdown(name, -1);
  if (g_str_has_suffix(lower, ".vsp") || g_str_has_suffix(lower, ".vsps"))
    return _("The layout of Visual Studio's .vsp files is not published; on Windows, convert it "
             "with `VSPerfReport FILE.vsp /summary:all` and open the CSV files");
  if (g_str_has_suffix(lower, ".cvdata"))
    return _("The layout of .CVData files is not published; open the .CVTrace file, with its .etl "
             "files beside it (`CVCollectionCmd /launch PROGRAM /outdir DIR` records all of them)");
  return NULL;
}
