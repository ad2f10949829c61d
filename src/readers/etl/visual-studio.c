/* Visual Studio's own files: the index of a Concurrency Visualizer trace, and the raw profiler
 * data whose layout is not published. */
#include <glib/gi18n.h>
#include <libxml/parser.h>
#include <libxml/xpath.h>

#include "readers/etl/session.h"
#include "readers/registry.h"
#include "readers/text-reports/text.h"
#include "readers/trace/spool.h"

#define MAX_INDEX_BYTES (4 << 20)
#define MAX_FILES 64

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlXPathContext, xmlXPathFreeContext)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlXPathObject, xmlXPathFreeObject)

static gboolean recognize_index(const guint8 *head, gsize length) {
  g_autofree char *text = tn_text_dup_head(head, length);
  return strstr(text, "<concurrencytrace") != NULL;
}

static char *dup_string(xmlXPathContext *context, const char *path) {
  g_autoptr(xmlXPathObject) result = xmlXPathEval((const xmlChar *)path, context);
  return g_strstrip(g_strdup(result != NULL ? (const char *)result->stringval : ""));
}

/* Windows ignores letter case. */
static char *find_file(const char *folder, const char *name) {
  g_autofree char *wanted = g_utf8_casefold(name, -1);
  g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
  for (const char *entry; entries != NULL && (entry = g_dir_read_name(entries)) != NULL;) {
    g_autofree char *shown = g_filename_display_name(entry);
    g_autofree char *folded = g_utf8_casefold(shown, -1);
    if (g_str_equal(folded, wanted))
      return g_build_filename(folder, entry, NULL);
  }
  return NULL;
}

static gboolean open_files(xmlXPathContext *context, const char *index_path, GArray *descriptors,
                           GError **error) {
  g_autofree char *folder = index_path != NULL ? g_path_get_dirname(index_path) : NULL;
  g_autoptr(GString) missing = g_string_new(NULL);
  for (guint number = 1; number <= MAX_FILES; number++) {
    g_autofree char *query = g_strdup_printf("string((//EtwSourceFile)[%u])", number);
    g_autofree char *recorded = dup_string(context, query);
    if (*recorded == '\0')
      break;
    g_autofree char *name = g_path_get_basename(g_strdelimit(recorded, "\\", '/'));
    g_autofree char *path = folder != NULL ? find_file(folder, name) : NULL;
    if (path == NULL)
      g_string_append_printf(missing, "%s%s", missing->len > 0 ? ", " : "", name);
    else if (!tn_descriptors_open(descriptors, path, error))
      return FALSE;
  }
  if (missing->len > 0)
    return tn_fail(error, TN_ERROR_FAILED,
                   _("Its events are in %s; copy that from the recording machine to the same "
                     "folder, since the .CVData file cannot replace it"),
                   missing->str);
  return descriptors->len > 0 || tn_fail(error, TN_ERROR_DAMAGED, _("It names no .etl file"));
}

static gboolean read_index(TnSource *source, GError **error) {
  const guint8 *bytes;
  gsize length;
  if (!tn_source_peek(source, MAX_INDEX_BYTES, &bytes, &length, error))
    return FALSE;
  g_autoptr(xmlDoc) index = xmlReadMemory(
      (const char *)bytes, (int)MIN(length, MAX_INDEX_BYTES), NULL, NULL,
      XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_IGNORE_ENC);
  if (index == NULL || index->intSubset != NULL)
    return tn_fail(error, TN_ERROR_DAMAGED,
                   _("This Concurrency Visualizer index is damaged; open its .etl files instead"));
  g_autoptr(xmlXPathContext) context = xmlXPathNewContext(index);
  g_autoptr(GArray) descriptors = tn_descriptors_new();
  g_autofree char *pid_text = dup_string(context, "string(/*/Pid)");
  gint64 pid = TN_UNKNOWN;
  g_ascii_string_to_signed(pid_text, 10, 1, G_MAXINT32, &pid, NULL);
  return open_files(context, tn_source_get_path(source), descriptors, error) &&
         tn_etl_read_session(source, descriptors, pid, error);
}

const TnReader tn_reader_cvtrace = {"Concurrency Visualizer trace", recognize_index, read_index};

static gboolean recognize_profile(const guint8 *head, gsize length) {
  return length >= 4 && (memcmp(head, "MIKE", 4) == 0 || memcmp(head, "MPLE", 4) == 0);
}

static gboolean refuse_profile(TnSource *source, GError **error) {
  return tn_fail(error, TN_ERROR_FORMAT, "%s", tn_explain_unreadable(".vsp"));
}

const TnReader tn_reader_vsp = {"converted .vsp", recognize_profile, refuse_profile};
