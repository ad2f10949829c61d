/* Zip, cabinet and gzip files: .etl.zip, .diagsession, .vspx, .nettrace.zip and the like. Members
 * go to nameless temporary files, so their names never become paths. */
#include <archive.h>
#include <archive_entry.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "readers/etl/file.h"
#include "readers/etl/session.h"
#include "readers/registry.h"
#include "readers/trace/spool.h"
#include "util/input-limits.h"

#define MAX_MEMBERS 256
#define CHUNK_BYTES (256 << 10)

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_read_free)

typedef struct {
  TnSource *source;
  Archive *archive;
  guint8 *chunk;
  guint64 size, limit_bytes, expanded_bytes;
  GArray *sessions, *others; /* descriptors */
  GPtrArray *other_names;
} Unpacking;

static gboolean is_gzip(const guint8 *head, gsize length) {
  return length >= 3 && memcmp(head, "\x1f\x8b\x08", 3) == 0;
}

static gboolean recognize(const guint8 *head, gsize length) {
  return is_gzip(head, length) ||
         (length >= 8 && (memcmp(head, "PK\3\4", 4) == 0 || memcmp(head, "MSCF\0\0\0", 8) == 0));
}

static gboolean fail_unpacking(Unpacking *self, GError **error) {
  const char *cause = archive_error_string(self->archive);
  return tn_fail(error, TN_ERROR_DAMAGED, _("The archive cannot be unpacked: %s"),
                 cause != NULL ? cause : _("it is damaged"));
}

static gboolean check_limit(Unpacking *self, guint64 more_bytes, GError **error) {
  if (more_bytes <= self->limit_bytes - self->expanded_bytes)
    return TRUE;
  g_autofree char *limit = g_format_size(self->limit_bytes);
  return tn_fail(error, TN_ERROR_LIMIT,
                 _("The archive expands to more than %s, the limit for one of its size; if you "
                   "trust it, unpack it and open what it holds"),
                 limit);
}

static gssize read_chunk(Unpacking *self, GError **error) {
  gsize length = 0;
  for (gssize got = 1; got > 0 && length < TN_READER_HEAD_BYTES; length += got) {
    got = archive_read_data(self->archive, self->chunk + length, CHUNK_BYTES - length);
    if (got < 0)
      return fail_unpacking(self, error) - 1;
  }
  if (!check_limit(self, length, error) ||
      g_cancellable_set_error_if_cancelled(tn_source_get_cancellable(self->source), error))
    return -1;
  self->expanded_bytes += length;
  return (gssize)length;
}

static gboolean unpack_member(Unpacking *self, struct archive_entry *entry, GError **error) {
  if (!check_limit(self, MAX(archive_entry_size(entry), 0), error))
    return FALSE;
  gssize length = read_chunk(self, error);
  if (length <= 0)
    return length == 0;
  gboolean is_etl = tn_etl_recognize(self->chunk, length);
  if (!is_etl && (recognize(self->chunk, length) ||
                  !tn_reader_recognize(self->chunk, MIN(length, TN_READER_HEAD_BYTES), NULL)))
    return TRUE;
  if (self->sessions->len + self->others->len >= MAX_MEMBERS)
    return tn_fail(error, TN_ERROR_LIMIT, _("The archive holds more than %u traces"), MAX_MEMBERS);

  int spool = tn_spool_open(error);
  if (spool < 0)
    return FALSE;
  g_array_append_val(is_etl ? self->sessions : self->others, spool);
  const char *name = archive_entry_pathname_utf8(entry);
  if (!is_etl)
    g_ptr_array_add(self->other_names, g_path_get_basename(name != NULL ? name : "member"));
  for (; length > 0; length = read_chunk(self, error))
    if (!tn_spool_write(spool, self->chunk, length, error))
      return FALSE;
  return length == 0;
}

static gboolean unpack(Unpacking *self, int descriptor, gboolean gzip, GError **error) {
  if (gzip) {
    archive_read_support_filter_gzip(self->archive);
    archive_read_support_format_tar(self->archive);
    archive_read_support_format_raw(self->archive);
  } else {
    archive_read_support_format_zip(self->archive);
    archive_read_support_format_cab(self->archive);
  }
  self->size = MAX(lseek(descriptor, 0, SEEK_END), 0);
  self->limit_bytes = tn_get_max_unpacked_bytes(self->size);
  lseek(descriptor, 0, SEEK_SET);
  if (archive_read_open_fd(self->archive, descriptor, CHUNK_BYTES) < ARCHIVE_WARN)
    return fail_unpacking(self, error);
  struct archive_entry *entry;
  for (int status; (status = archive_read_next_header(self->archive, &entry)) != ARCHIVE_EOF;) {
    if (status < ARCHIVE_WARN)
      return fail_unpacking(self, error);
    if (!unpack_member(self, entry, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean read_members(Unpacking *self, GError **error) {
  if (self->sessions->len > 0)
    return tn_etl_read_session(self->source, self->sessions, TN_UNKNOWN, error);
  for (guint i = 0; i < self->others->len; i++) {
    /* GIO can seek only in a file that it opened itself. */
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", g_array_index(self->others, int, i));
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileInputStream) member = g_file_read(file, NULL, error);
    if (member == NULL || !tn_source_read_member(self->source, G_INPUT_STREAM(member),
                                                 self->other_names->pdata[i], error))
      return FALSE;
  }
  return self->others->len > 0 ||
         tn_fail(error, TN_ERROR_FORMAT, _("The archive holds no trace or log that Tenure reads"));
}

static gboolean read_archive(TnSource *source, GError **error) {
  const guint8 *head;
  gsize length;
  if (!tn_source_peek(source, 3, &head, &length, error))
    return FALSE;
  gboolean gzip = is_gzip(head, length);
  g_autoptr(GArray) input = tn_descriptors_new();
  if (!tn_descriptors_open_source(input, source, error))
    return FALSE;

  g_autoptr(Archive) archive = archive_read_new();
  g_autofree guint8 *chunk = g_malloc(CHUNK_BYTES);
  g_autoptr(GArray) sessions = tn_descriptors_new();
  g_autoptr(GArray) others = tn_descriptors_new();
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  Unpacking self = {
      source, archive, chunk, .sessions = sessions, .others = others, .other_names = names};
  return unpack(&self, g_array_index(input, int, 0), gzip, error) && read_members(&self, error);
}

const TnReader tn_reader_archive = {"zipped trace", recognize, read_archive};
