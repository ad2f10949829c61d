#include "util/input-limits.h"

#include <glib/gi18n.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

char *tn_text_cut(char *text, gsize max_bytes) {
  static const char ellipsis[] = "…";
  if (strnlen(text, max_bytes + 1) > max_bytes)
    memcpy(g_utf8_prev_char(text + max_bytes + 1 - strlen(ellipsis)), ellipsis, sizeof ellipsis);
  return text;
}

guint tn_hash_pointer(gconstpointer key) {
  guint64 bits = GPOINTER_TO_SIZE(key);
  return (guint)((bits ^ bits >> 32) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15) >> 32);
}

guint tn_hash_number(gconstpointer key) {
  return tn_hash_pointer(GSIZE_TO_POINTER(*(const guint64 *)key));
}

/* Those that the file does not start with are 0. */
static void read_numbers(const char *path, guint64 *numbers, guint count) {
  g_autofree char *text = NULL;
  char *rest = g_file_get_contents(path, &text, NULL, NULL) ? text : "";
  for (guint i = 0; i < count; i++)
    numbers[i] = g_ascii_strtoull(rest, &rest, 10);
}

static guint64 measure_room_bytes(void) {
  enum { MAPPED, RESIDENT, SHARED, N_FIGURES };
  guint64 pages[N_FIGURES], container_bytes = 0, page_bytes = sysconf(_SC_PAGESIZE);
  read_numbers("/proc/self/statm", pages, N_FIGURES);
  read_numbers("/sys/fs/cgroup/memory.max", &container_bytes, 1);
  struct sysinfo machine = {0};
  struct rlimit addresses = {RLIM_INFINITY};
  sysinfo(&machine);
  getrlimit(RLIMIT_AS, &addresses);
  guint64 memory_bytes = (guint64)machine.totalram * machine.mem_unit;
  if (container_bytes > 0)
    memory_bytes = MIN(memory_bytes, container_bytes);
  memory_bytes += (guint64)machine.totalswap * machine.mem_unit;

  guint64 held_bytes = (pages[RESIDENT] - MIN(pages[SHARED], pages[RESIDENT])) * page_bytes;
  guint64 room_bytes =
      MIN(memory_bytes - MIN(held_bytes, memory_bytes),
          addresses.rlim_cur - MIN(pages[MAPPED] * page_bytes, addresses.rlim_cur));
  return room_bytes - MIN(held_bytes / 8, room_bytes);
}

gboolean tn_check_memory(guint64 size_bytes, GError **error) {
  enum { NOT_WORTH_ASKING_BYTES = 16 << 20 };
  guint64 room_bytes = size_bytes < NOT_WORTH_ASKING_BYTES ? G_MAXUINT64 : measure_room_bytes();
  if (size_bytes <= room_bytes)
    return TRUE;
  g_autofree char *size = g_format_size(size_bytes);
  g_autofree char *room = g_format_size(room_bytes);
  return tn_fail(error, TN_ERROR_LIMIT,
                 _("There is not enough memory: this needs at least %s more, and %s is left"), size,
                 room);
}
