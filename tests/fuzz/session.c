/* Our end of a link, with all its threads, against a far end that says anything. */
#include <fcntl.h>
#include <unistd.h>

#include "session/remote-private.h"
#include "target.h"

static TnPayload content;

/* A reply is held back until there is a request for it, or none will come. */
static struct {
  GMutex lock;
  GCond changed;
  guint32 waiting_id;
  gboolean is_asking;
  GQueue threads;
} far;

#define CHANGE(assignment)                                                                         \
  (g_mutex_lock(&far.lock), (assignment), g_cond_broadcast(&far.changed), g_mutex_unlock(&far.lock))

/* No command runs. */
FUZZ_WRAP(gboolean, g_spawn_async_with_pipes, const char *folder, char **command,
          char **environment, GSpawnFlags flags, GSpawnChildSetupFunc setup, gpointer data,
          GPid *pid, int *to, int *from, int *errors, GError **error) {
  *to = open("/dev/null", O_WRONLY | O_CLOEXEC);
  *errors = open(fuzz_save("errors", content.next, tn_payload_left(&content) / 2), O_CLOEXEC);
  *from = fuzz_open_socket(content.next, tn_payload_left(&content));
  return TRUE;
}

FUZZ_WRAP(bool, tn_link_send_message, TnLinkWriter *writer, TnMessage *message) {
  if (message->kind >= TN_LINK_LIST && message->kind < TN_LINK_INPUT)
    CHANGE(far.waiting_id = message->id);
  return __real_tn_link_send_message(writer, message);
}

/* A reply whose id is 0 gets that of the request. */
FUZZ_WRAP(bool, tn_link_receive, TnLinkRead read, void *source, TnMessage *message) {
  if (!__real_tn_link_receive(read, source, message))
    return false;
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&far.lock);
  while (far.is_asking && far.waiting_id == 0)
    g_cond_wait(&far.changed, &far.lock);
  if (message->kind == TN_LINK_REPLY && (message->id == 0 || message->id == far.waiting_id)) {
    message->id = far.waiting_id;
    far.waiting_id = 0;
  }
  return true;
}

/* Requests and the program's output are looked at, and go nowhere. */
FUZZ_WRAP(bool, tn_write_all, int descriptor, const void *data, size_t size) {
  g_free(g_memdup2(data, size));
  return true;
}

/* Every thread has ended before the next input, or the leak checker could miss what it holds. */
FUZZ_WRAP(bool, tn_background_start, void *(*run)(void *), void *data) {
  TnBackground thread;
  g_assert_true(tn_background_start_joinable(&thread, run, data));
  CHANGE(g_queue_push_tail(&far.threads, GSIZE_TO_POINTER(thread)));
  return true;
}

static gboolean join_a_thread(void) {
  gpointer thread;
  CHANGE(thread = g_queue_pop_head(&far.threads));
  if (thread != NULL)
    tn_background_join((TnBackground)thread);
  return thread != NULL;
}

static void check_text(const char *text) {
  g_assert_true(g_utf8_validate(text, -1, NULL));
}

/* Gives up on a stream at a piece that starts with '!'. */
static void read_stream(const TnStream *stream, void *unused) {
  char piece[4096];
  check_text(stream->target.name);
  while (read((int)stream->channel, piece, sizeof piece) > 0 && *piece != '!')
    continue;
}

static void ask_about_processes(TnHost *host, TnFailure *failure) {
  g_autofree TnTarget *targets = NULL;
  size_t count;
  host->list(host, &targets, &count, TN_CHANNEL_NONE, failure);
  for (size_t index = 0; index < count; index++)
    check_text(tn_target_describe_access(&targets[index]));
  TnTarget target = {0};
  host->find(host, 1, &target, TN_CHANNEL_NONE, failure);
  host->get_status(host, &target, &(TnTargetStatus){0}, TN_CHANNEL_NONE, failure);
  host->take_snapshot(host, &target, &(TnSnapshotTaken){0}, TN_CHANNEL_NONE, failure);
  host->send(host, &target, "mark", "a", TN_CHANNEL_NONE, failure);
}

static void record(TnHost *host, TnVerb verb, TnFailure *failure) {
  g_autofree TnRecordOptions *options = g_new0(TnRecordOptions, 1);
  options->host = host;
  options->verb = verb;
  TnCollector *collector = tn_collector_start(options, read_stream, NULL, TN_CHANNEL_NONE, failure);
  CHANGE(far.is_asking = FALSE);
  if (collector == NULL)
    return;
  tn_collector_wait(collector, failure);
  tn_collector_get_exit(collector, true, &(TnExit){0});
  tn_collector_is_lost(collector, failure);
  tn_collector_free(collector);
}

/* All that the command prints. Its size decides between launching and attaching. */
static void run_link_near(const guint8 *data, gsize size, gconstpointer unused) {
  g_assert_nonnull(freopen("/dev/null", "r", stdin));
  content = tn_payload_over(data, size);
  CHANGE((far.waiting_id = 0, far.is_asking = TRUE));
  g_autoptr(GError) error = NULL;
  TnHost *host = tn_host_connect("far", NULL, &error);
  g_assert_cmpint(host == NULL, ==, error != NULL);
  TnFailure failure = {0};
  if (host != NULL) {
    ask_about_processes(host, &failure);
    record(host, size % 2 == 0 ? TN_VERB_RUN : TN_VERB_ATTACH, &failure);
    tn_host_unref(host);
  }
  check_text(error != NULL ? error->message : failure.message);
  while (join_a_thread())
    continue;
}

const FuzzTarget fuzz_targets[] = {
    {"link-near", run_link_near},
    {NULL},
};
