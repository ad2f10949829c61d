/* The profiler's queue of records, outside any runtime. */
#include <glib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "profiler/core/output.h"

/* Together, more than the queue holds. */
enum { N_WRITERS = 4, N_RECORDS = 6000, RECORD_BYTES = 1000 };

static void gather_nothing(void) {}

static gpointer write_records(gpointer writer) {
  static const guint8 filler[RECORD_BYTES];
  for (guint number = 0; number < N_RECORDS; number++) {
    tn_output_write(TN_RECORD_MARK, TN_NUMBERS(GPOINTER_TO_UINT(writer), number), filler,
                    sizeof filler);
    if (number % 1000 == 0 && tn_output_is_alive())
      tn_output_send_now();
  }
  return NULL;
}

static gpointer record(gpointer stream) {
  g_assert_true(tn_output_open(GPOINTER_TO_INT(stream), NULL, &(TnBuffer){0}, gather_nothing));
  GThread *writers[N_WRITERS];
  for (guint i = 0; i < N_WRITERS; i++)
    writers[i] = g_thread_new("writer", write_records, GUINT_TO_POINTER(i));
  for (guint i = 0; i < N_WRITERS; i++)
    g_thread_join(writers[i]);
  tn_output_close(true);
  return NULL;
}

static GByteArray *receive(gsize max_bytes) {
  int ends[2];
  g_assert_cmpint(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), ==, 0);
  GThread *recorder = g_thread_new("recorder", record, GINT_TO_POINTER(ends[1]));
  GByteArray *journal = g_byte_array_new();
  guint8 piece[65536];
  for (gssize size; journal->len < max_bytes && (size = read(ends[0], piece, sizeof piece)) > 0;)
    g_byte_array_append(journal, piece, size);
  close(ends[0]);
  g_thread_join(recorder);
  return journal;
}

static void test_records_arrive_whole_and_in_order(void) {
  g_autoptr(GByteArray) journal = receive(G_MAXSIZE);
  TnPayload rest = {journal->data + TN_JOURNAL_HEADER_SIZE, journal->data + journal->len};
  TnPayload payload;
  guint64 kind = 0, counts[N_WRITERS] = {0};
  while (kind != TN_RECORD_END && tn_journal_get_record(&rest, &kind, &payload)) {
    if (kind != TN_RECORD_MARK)
      continue;
    guint64 writer = tn_payload_varint(&payload);
    g_assert_cmpuint(writer, <, N_WRITERS);
    g_assert_cmpuint(tn_payload_varint(&payload), ==, counts[writer]++);
  }
  g_assert_true(kind == TN_RECORD_END && rest.next == rest.end);
  for (guint i = 0; i < N_WRITERS; i++)
    g_assert_cmpuint(counts[i], ==, N_RECORDS);
}

static void test_writers_go_on_without_a_reader(void) {
  g_byte_array_unref(receive(100000));
  g_assert_false(tn_output_is_alive());
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/output-queue/writers-go-on", test_writers_go_on_without_a_reader);
  g_test_add_func("/output-queue/in-order", test_records_arrive_whole_and_in_order);
  return g_test_run();
}
