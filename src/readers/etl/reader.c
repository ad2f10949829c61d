#include "readers/etl/file.h"
#include "readers/etl/session.h"
#include "readers/trace/spool.h"

/* Before they are merged, NAME.etl has such as NAME.kernel.etl and NAME.clrRundown.etl beside it.
 */
static gboolean open_companions(GArray *descriptors, const char *path, GError **error) {
  static const char *const parts[] = {"kernel", "clr", "user"};
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *base = g_path_get_basename(path);
  g_autofree char *stem = g_ascii_strdown(base, -1);
  g_autoptr(GDir) entries = g_str_has_suffix(stem, ".etl") ? g_dir_open(folder, 0, NULL) : NULL;
  for (const char *entry; entries != NULL && (entry = g_dir_read_name(entries)) != NULL;) {
    g_autofree char *name = g_ascii_strdown(entry, -1);
    gsize length = strlen(stem) - strlen("etl");
    if (strncmp(name, stem, length) != 0 || !g_str_has_suffix(name, ".etl"))
      continue;
    g_autofree char *companion = g_build_filename(folder, entry, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
      if (g_str_has_prefix(name + length, parts[i]) &&
          !tn_descriptors_open(descriptors, companion, error))
        return FALSE;
  }
  return TRUE;
}

static gboolean read_etl(TnSource *source, GError **error) {
  g_autoptr(GArray) descriptors = tn_descriptors_new();
  const char *path = tn_source_get_path(source);
  return tn_descriptors_open_source(descriptors, source, error) &&
         (path == NULL || open_companions(descriptors, path, error)) &&
         tn_etl_read_session(source, descriptors, TN_UNKNOWN, error);
}

const TnReader tn_reader_etl = {"ETL trace", tn_etl_recognize, read_etl};
