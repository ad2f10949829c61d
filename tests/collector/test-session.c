/* Drives a session as the window does, on the sample. */
#include "session/session.h"

static TnSession *start_sample(void) {
  g_autoptr(GError) error = NULL;
  g_auto(GStrv) sample = tn_session_dup_sample_command(&error);
  if (sample == NULL) {
    g_test_skip(error->message);
    return NULL;
  }
  /* The shell keeps the sample's output out of the test's own. */
  char *command[] = {"sh", "-c", "exec \"$@\" 60 >/dev/null", "sh", sample[0], sample[1], NULL};
  TnSession *session =
      tn_session_start(&(TnRecordOptions){.command = command}, TN_SESSION_TEMPORARY, NULL, &error);
  g_assert_no_error(error);
  return session;
}

static void assert_snapshot_arrives(TnSession *session, guint number) {
  g_autoptr(GError) error = NULL;
  TnSnapshotTaken taken;
  tn_session_take_snapshot(session, TN_UNKNOWN, &taken, NULL, &error);
  g_assert_no_error(error);
  g_assert_cmpuint(taken.number, ==, number);
  g_autoptr(TnRecording) recording = tn_session_open_recording(session, TN_UNKNOWN, &error);
  g_assert_no_error(error);
  const TnOutline *outline = tn_recording_get_outline(recording);
  g_assert_true(outline->under_way);
  g_assert_cmpuint(outline->n_snapshots, ==, number);
  g_assert_true(outline->snapshots[number - 1].complete);
}

static TnRecording *wait_and_open(TnSession *session) {
  g_autoptr(GError) error = NULL;
  tn_session_wait(session, &error);
  g_assert_no_error(error);
  TnRecording *recording = tn_session_open_recording(session, TN_UNKNOWN, &error);
  g_assert_no_error(error);
  g_assert_false(tn_recording_get_outline(recording)->under_way);
  return recording;
}

static void test_steering(void) {
  g_autoptr(TnSession) session = start_sample();
  if (session == NULL)
    return;
  assert_snapshot_arrives(session, 1);
  assert_snapshot_arrives(session, 2);
  TnTargetStatus status;
  g_assert_true(tn_session_mark(session, "here", NULL, NULL));
  g_assert_true(tn_session_pause(session, NULL, NULL));
  g_assert_true(tn_session_get_status(session, TN_UNKNOWN, &status, NULL, NULL));
  g_assert_true(status.paused);
  g_assert_cmpuint(status.heap_bytes, >, 0);
  g_assert_true(tn_session_resume(session, NULL, NULL));

  g_autoptr(GError) error = NULL;
  g_autoptr(GCancellable) cancelled = g_cancellable_new();
  g_cancellable_cancel(cancelled);
  g_assert_false(tn_session_get_status(session, TN_UNKNOWN, &status, cancelled, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  tn_session_stop(session);
  g_autoptr(TnRecording) recording = wait_and_open(session);
  TnExit exit;
  g_assert_false(tn_session_get_exit(session, &exit));
  g_assert_false(tn_session_pause(session, NULL, NULL));
  tn_session_kill(session, FALSE);
  const TnOutline *paused = tn_recording_get_outline(recording);
  g_assert_cmpuint(paused->n_pauses, ==, 1);
  g_assert_true(paused->losses[0] == paused->pause_loss);
  g_assert_cmpstr(paused->marks[0].text, ==, "here");
}

static void test_eventpipe(void) {
  g_autoptr(TnSession) host = start_sample();
  if (host == NULL)
    return;
  assert_snapshot_arrives(host, 1);
  TnRecordOptions options = {.verb = TN_VERB_ATTACH,
                             .pid = tn_collector_get_pid(tn_session_get_collector(host)),
                             .event_pipe = true,
                             .settings.allocations = TN_RECORD_ALLOCATIONS_OFF};
  g_autoptr(TnSession) session = tn_session_start(&options, TN_SESSION_TEMPORARY, NULL, NULL);
  if (g_str_has_prefix(tn_collector_get_attached(tn_session_get_collector(session))->runtime,
                       "8.")) {
    g_assert_false(tn_session_take_snapshot(session, TN_UNKNOWN, NULL, NULL, NULL));
  } else {
    assert_snapshot_arrives(session, 1);
    assert_snapshot_arrives(session, 2);
  }
  g_clear_pointer(&session, tn_session_unref);
  tn_session_kill(host, FALSE);
}

static void test_kill(void) {
  g_autoptr(TnSession) session = start_sample();
  if (session == NULL)
    return;
  assert_snapshot_arrives(session, 1);
  tn_session_kill(session, TRUE);
  g_autoptr(TnRecording) recording = wait_and_open(session);
  TnExit exit;
  g_assert_true(tn_session_get_exit(session, &exit));
  g_assert_cmpint(exit.signal, ==, SIGKILL);
  g_assert_nonnull(tn_recording_get_outline(recording)->losses[0]);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/session/steering", test_steering);
  g_test_add_func("/session/eventpipe", test_eventpipe);
  g_test_add_func("/session/kill", test_kill);
  return g_test_run();
}
