#include "session/transport.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collector/link.h"
#include "config.h"
#include "session/flatpak.h"
#include "util/error.h"

enum {
  KEPT_TEXT_SIZE = 4096,
  MAX_BANNER_SIZE = 1 << 20,
  MAX_VERSION_SIZE = 64,
  QUIET_START_MS = 5000,
  EXIT_WAIT_MS = 1000,
  EXIT_LOOK_MS = 5,
};

static const char COLLECTOR[] = "tenure-collect";

static GStrv dup_command(const char *via, GError **error) {
  if (via == NULL)
    return tn_flatpak_dup_collector_command((char *[]){TN_LINK_VERB, NULL}, error);
  gboolean names_collector = g_regex_match_simple("tenure-collect[^\\s/\\\\]*\\s*$", via, 0, 0);
  g_autofree char *trimmed = g_strstrip(g_strdup(via));
  g_autofree char *line =
      g_strjoin(" ", trimmed, names_collector ? "" : COLLECTOR, TN_LINK_VERB, NULL);
  return tn_flatpak_is_around() ? g_strdupv((char *[]){TN_FLATPAK_ON_HOST, "sh", "-c", line, NULL})
                                : g_strdupv((char *[]){"/bin/sh", "-c", line, NULL});
}

/* The command stays in our process group, so that it can ask for a password. The keyboard's signals
 * are for the program, and reach that through the link. */
static void ignore_keyboard(gpointer unused) {
  signal(SIGINT, SIG_IGN);
  signal(SIGQUIT, SIG_IGN);
  signal(SIGPIPE, SIG_DFL);
}

static void keep_text(GString *kept, const char *text, gssize length) {
  for (gssize index = 0; index < length; index++)
    g_string_append_c(kept, text[index] != '\0' ? text[index] : ' ');
  if (kept->len > (gsize)2 * KEPT_TEXT_SIZE)
    g_string_erase(kept, 0, (gssize)kept->len - KEPT_TEXT_SIZE);
}

static void forget_text(TnTransport *self) {
  g_string_truncate(self->banner, 0);
  g_string_truncate(self->said, 0);
}

static void take_errors(TnTransport *self) {
  char text[KEPT_TEXT_SIZE];
  gssize got = read(self->errors, text, sizeof text);
  keep_text(self->said, text, got);
  if (got <= 0) {
    close(self->errors);
    self->errors = -1;
  }
}

static ptrdiff_t read_within(TnTransport *self, void *data, size_t size, TnWait wait) {
  gint64 until_us = g_get_monotonic_time() + (gint64)wait.timeout_ms * 1000;
  for (;;) {
    struct pollfd watched[] = {
        {self->from, POLLIN}, {self->errors, POLLIN}, {(int)wait.cancel, POLLIN}};
    int left_ms = (int)MAX((until_us - g_get_monotonic_time()) / 1000, 0);
    if (poll(watched, G_N_ELEMENTS(watched), left_ms) < 0 && errno != EINTR)
      return -1;
    if (watched[1].revents != 0)
      take_errors(self);
    if (watched[0].revents != 0 && watched[2].revents == 0)
      return read(self->from, data, size);
    errno = watched[2].revents != 0 ? ECANCELED : ETIMEDOUT;
    if (watched[2].revents != 0 || left_ms == 0)
      return -1;
  }
}

ptrdiff_t tn_transport_read(void *self, void *data, size_t size) {
  ptrdiff_t got = read_within(self, data, size, (TnWait){TN_LINK_SILENCE_MS, TN_CHANNEL_NONE});
  if (got == 0)
    errno = EPIPE;
  return got;
}

/* Meanwhile takes what the command says. */
static gboolean wait_for_exit(TnTransport *self, int wait_ms) {
  for (int waited_ms = 0; waited_ms <= wait_ms; waited_ms += EXIT_LOOK_MS) {
    if (self->pid != 0 && waitpid(self->pid, &self->wait_status, WNOHANG) != 0)
      self->pid = 0;
    if (poll(&(struct pollfd){self->errors, POLLIN}, 1, self->pid != 0 ? EXIT_LOOK_MS : 0) > 0)
      take_errors(self);
    else if (self->pid == 0)
      break;
  }
  return self->pid == 0;
}

static void end_command(TnTransport *self, int wait_ms) {
  if (!wait_for_exit(self, wait_ms) && kill(self->pid, SIGTERM) == 0 &&
      !wait_for_exit(self, 2 * EXIT_WAIT_MS) && kill(self->pid, SIGKILL) == 0)
    wait_for_exit(self, EXIT_WAIT_MS);
}

/* The collector's own complaint, or the command's last line, or else how it ended. */
static char *dup_last_words(TnTransport *self) {
  g_autofree char *both = g_strconcat(self->banner->str, "\n", self->said->str, NULL);
  g_autofree char *said = g_strchomp(g_utf8_make_valid(both, -1));
  const char *last = g_strrstr(said, "tenure-collect: " TN_LINK_VERB);
  if (last == NULL)
    last = strrchr(said, '\n') != NULL ? strrchr(said, '\n') + 1 : said;
  if (*last != '\0')
    return g_strstrip(g_strndup(last, strcspn(last, "\n")));
  if (WIFSIGNALED(self->wait_status))
    return g_strdup_printf(_("it was ended by a signal (%s)"),
                           g_strsignal(WTERMSIG(self->wait_status)));
  return g_strdup_printf(_("it exited with status %d"), WEXITSTATUS(self->wait_status));
}

void tn_transport_explain_end(TnTransport *self, int error_number, TnFailure *failure) {
  end_command(self, error_number == EPIPE ? EXIT_WAIT_MS : 0);
  g_autofree char *cause =
      error_number == ETIMEDOUT
          ? g_strdup_printf(_("nothing came for %d seconds"), TN_LINK_SILENCE_MS / 1000)
      : error_number == EPROTO ? g_strdup(_("something else wrote into it"))
                               : dup_last_words(self);
  tn_failure_set(failure, TN_FAILURE_OTHER, _("Lost the link through “%s”: %s"), self->name, cause);
}

static gboolean fail_to_start(TnTransport *self, GError **error) {
  end_command(self, EXIT_WAIT_MS);
  g_autofree char *cause = dup_last_words(self);
  gboolean is_missing =
      strstr(cause, COLLECTOR) != NULL &&
      (WEXITSTATUS(self->wait_status) == 127 ||
       g_regex_match_simple("not found|no such file", cause, G_REGEX_CASELESS, 0));
  TnFailure failure;
  tn_failure_set(&failure, TN_FAILURE_OTHER,
                 is_missing ? _("“%s” finds no tenure-collect (%s); copy it there, and end the "
                                "command with its path")
                            : _("Could not reach tenure-collect through “%s”: %s"),
                 self->name, cause);
  return tn_fail(error, TN_ERROR_FAILED, "%s", failure.message);
}

/* There is no time limit, as someone may be typing a password. A command that takes long may be
 * waiting for an answer to what it has said, so that is then shown. */
static gboolean read_patiently(TnTransport *self, char *byte, GCancellable *cancellable,
                               GError **error) {
  TnWait wait = {QUIET_START_MS, g_cancellable_get_fd(cancellable)};
  ptrdiff_t got;
  while ((got = read_within(self, byte, 1, wait)) < 0 && errno == ETIMEDOUT) {
    g_printerr("%s%s", self->banner->str, self->said->str);
    forget_text(self);
  }
  if (wait.cancel != TN_CHANNEL_NONE)
    g_cancellable_release_fd(cancellable);
  if (g_cancellable_is_cancelled(cancellable))
    end_command(self, 0);
  return !g_cancellable_set_error_if_cancelled(cancellable, error) &&
         (got > 0 || fail_to_start(self, error));
}

/* Byte by byte, so as to take nothing that follows. */
static gboolean read_greeting(TnTransport *self, GCancellable *cancellable, GError **error) {
  char byte = 0;
  for (gsize matched = 0, skipped = 0; matched < strlen(TN_LINK_GREETING); skipped++) {
    if (skipped == MAX_BANNER_SIZE)
      return tn_fail(error, TN_ERROR_FAILED, _("What answers through “%s” is not tenure-collect"),
                     self->name);
    if (!read_patiently(self, &byte, cancellable, error))
      return FALSE;
    keep_text(self->banner, &byte, 1);
    matched = byte == TN_LINK_GREETING[matched] ? matched + 1 : byte == TN_LINK_GREETING[0];
  }
  char version[MAX_VERSION_SIZE] = "";
  for (gsize length = 0; length + 1 < sizeof version; length++) {
    if (!read_patiently(self, &byte, cancellable, error))
      return FALSE;
    if (byte == '\n')
      break;
    version[length] = g_ascii_isprint(byte) ? byte : '?';
  }
  forget_text(self);
  if (strcmp(version, TN_VERSION "?") == 0)
    return tn_fail(error, TN_ERROR_FAILED, _("“%s” changes line ends, as a terminal does"),
                   self->name);
  return strcmp(version, TN_VERSION) == 0 ||
         tn_fail(error, TN_ERROR_FAILED,
                 _("“%s” leads to tenure-collect %s, and this is Tenure %s; use one version at "
                   "both ends"),
                 self->name, version, TN_VERSION);
}

gboolean tn_transport_open(TnTransport *self, const char *via, GCancellable *cancellable,
                           GError **error) {
  *self = (TnTransport){g_strdup(via != NULL ? via : "flatpak-spawn --host"),
                        .to = -1,
                        .from = -1,
                        .errors = -1,
                        .banner = g_string_new(NULL),
                        .said = g_string_new(NULL)};
  signal(SIGPIPE, SIG_IGN);
  g_auto(GStrv) command = dup_command(via, error);
  return command != NULL &&
         g_spawn_async_with_pipes(
             NULL, command, NULL,
             G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES,
             ignore_keyboard, NULL, &self->pid, &self->to, &self->from, &self->errors, error) &&
         read_greeting(self, cancellable, error);
}

void tn_transport_clear(TnTransport *self) {
  close(self->to);
  close(self->from);
  end_command(self, EXIT_WAIT_MS);
  close(self->errors);
  g_string_free(self->banner, TRUE);
  g_string_free(self->said, TRUE);
  g_free(self->name);
}
