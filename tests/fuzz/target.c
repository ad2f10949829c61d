#include "target.h"

#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "journal/buffer.h"

/* GLib stops with this signal, for which libFuzzer would keep no input. */
static void abort_on_trap(int number) {
  abort();
}

static const FuzzTarget *get_target(void) {
  static const FuzzTarget *target;
  if (target != NULL)
    return target;
  signal(SIGTRAP, abort_on_trap);
  setlocale(LC_ALL, "C.UTF-8");
  g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
  for (target = fuzz_targets; target->name != NULL; target++)
    if (g_strcmp0(target->name, g_getenv("TENURE_FUZZ_TARGET")) == 0)
      return target;
  g_error("Set TENURE_FUZZ_TARGET to one of this program's targets");
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size) {
  get_target()->run(data, size, get_target()->detail);
  return 0;
}

size_t LLVMFuzzerCustomMutator(guint8 *data, size_t size, size_t max_size, unsigned seed) {
  if (get_target()->mutate == NULL)
    return LLVMFuzzerMutate(data, size, max_size);
  g_autoptr(GRand) chance = g_rand_new_with_seed(seed);
  return get_target()->mutate(data, size, max_size, chance);
}

const char *fuzz_save(const char *name, const void *data, gsize size) {
  int file = open(name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  g_assert_cmpint(write(file, data, size), ==, size);
  close(file);
  return name;
}

int fuzz_open_socket(const void *data, gsize size) {
  static int ends[] = {-1, -1};
  if (ends[1] >= 0)
    close(ends[1]);
  g_assert_cmpint(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), ==, 0);
  g_assert_cmpint(write(ends[1], data, size), ==, size);
  shutdown(ends[1], SHUT_WR);
  return ends[0];
}

guint64 fuzz_choose_number(GRand *chance) {
  guint64 power = G_GUINT64_CONSTANT(1) << g_rand_int_range(chance, 0, 64);
  guint64 near[] = {0,
                    g_rand_int_range(chance, 0, 8),
                    g_rand_int_range(chance, 0, 300),
                    power,
                    power,
                    G_MAXINT64,
                    G_MAXUINT32};
  return near[g_rand_int_range(chance, 0, G_N_ELEMENTS(near))] + g_rand_int_range(chance, -1, 2);
}

/* The record's place in the input, and its parts. */
typedef struct {
  gsize start, end;
  guint64 kind;
  TnPayload payload;
} Record;

static Record choose_record(const guint8 *data, gsize size, GRand *chance) {
  Record chosen = {0}, next = {.end = MIN(size, TN_JOURNAL_HEADER_SIZE)};
  TnPayload rest = {data + next.end, data + size};
  for (int count = 1; tn_journal_get_record(&rest, &next.kind, &next.payload); count++) {
    next.start = next.end;
    next.end = rest.next - data;
    if (g_rand_int_range(chance, 0, count) == 0)
      chosen = next;
  }
  return chosen;
}

static void put_changed_payload(TnBuffer *out, TnPayload payload, GRand *chance) {
  enum { ROOM = 64 };
  gsize size = payload.end - payload.next;
  TnBuffer changed = {0};
  if (size > 0 && g_rand_boolean(chance)) {
    tn_buffer_append(&changed, payload.next, g_rand_int(chance) % size);
    payload.next += changed.length;
    tn_payload_varint(&payload);
    tn_buffer_put_number(&changed, fuzz_choose_number(chance));
    tn_buffer_append(&changed, payload.next, payload.end - payload.next);
  } else {
    tn_buffer_append(&changed, payload.next, size);
    tn_buffer_append(&changed, (guint8[ROOM]){0}, ROOM);
    changed.length = LLVMFuzzerMutate(changed.data, size, size + ROOM);
  }
  tn_buffer_put_number(out, changed.length);
  tn_buffer_append(out, changed.data, changed.length);
  tn_buffer_free(&changed);
}

gsize fuzz_mutate_records(guint8 *data, gsize size, gsize max_size, GRand *chance) {
  enum { ANY_BYTES, REMOVE, REPEAT_OTHER, N_WAYS = 8 };
  Record record = choose_record(data, size, chance), other = choose_record(data, size, chance);
  int way = g_rand_int_range(chance, 0, N_WAYS);
  if (way == ANY_BYTES || record.end == 0)
    return LLVMFuzzerMutate(data, size, max_size);
  TnBuffer out = {0};
  tn_buffer_append(&out, data, way == REPEAT_OTHER ? record.end : record.start);
  if (way == REPEAT_OTHER) {
    tn_buffer_append(&out, data + other.start, other.end - other.start);
  } else if (way != REMOVE) {
    tn_buffer_put_number(&out, record.kind);
    put_changed_payload(&out, record.payload, chance);
  }
  tn_buffer_append(&out, data + record.end, size - record.end);
  size = MIN(out.length, max_size);
  memcpy(data, out.data, size);
  tn_buffer_free(&out);
  return size;
}
