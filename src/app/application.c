#include "app/application.h"

#include <glib-unix.h>
#ifdef TN_HAS_X11
#include <X11/Xlib.h>
#endif

#include "app/base/dialogs.h"
#include "app/base/widgets.h"
#include "app/shell/window.h"
#include "config.h"

static const struct {
  const char *action;
  const char *keys[4];
} shortcuts[] = {
    {"app.new-window", {"<Control>n"}},
    {"app.close-all", {"<Control>q"}},
    {"window.close", {"<Control>w"}},
    {"win.open", {"<Control>o"}},
    {"win.save-as", {"<Control>s", "<Control><Shift>s"}},
    {"win.record", {"<Control>r"}},
    {"win.attach", {"<Control><Shift>r"}},
    {"win.show-heap-now", {"<Control>h"}},
    {"win.pause", {"<Control>p"}},
    {"win.mark", {"<Control>m"}},
    {"win.stop", {"<Control>period"}},
    {"win.back", {"<Alt>Left", "Back"}},
    {"win.forward", {"<Alt>Right", "Forward"}},
    {"win.previous-view", {"<Control>Page_Up"}},
    {"win.next-view", {"<Control>Page_Down"}},
    {"win.main-menu", {"F10"}},
    {"win.show-sidebar", {"F9"}},
    {"win.focus-view", {"F6"}},
    {"win.update", {"F5"}},
    {"win.search", {"<Control>k"}},
    {"win.find", {"<Control>f"}},
    {"win.find-next", {"<Control>g"}},
    {"win.filter", {"<Control>l"}},
    {"win.clear-filters", {"<Control><Shift>l"}},
    {"win.who-allocated", {"<Control>Return", "<Control>KP_Enter"}},
    {"win.filter-to", {"<Control>t"}},
    {"win.exclude", {"<Control>e"}},
    {"win.copy-table", {"<Control><Shift>c"}},
    {"win.zoom-in", {"<Control>plus", "<Control>equal", "<Control>KP_Add"}},
    {"win.zoom-out", {"<Control>minus", "<Control>KP_Subtract"}},
    {"win.zoom-fit", {"<Control>0", "<Control>KP_0"}},
};

/* The one used last comes first. */
static GList *list_windows(GtkApplication *self) {
  GList *windows = NULL;
  for (GList *each = gtk_application_get_windows(self); each != NULL; each = each->next)
    if (TN_IS_WINDOW(each->data))
      windows = g_list_append(windows, each->data);
  return windows;
}

TN_DEFINE_ACTION(new_window_action, GtkApplication) {
  tn_window_new(self);
}

TN_DEFINE_ACTION(show_heap_action, GtkApplication) {
  g_autoptr(GList) windows = list_windows(self);
  GList *each = windows;
  while (each != NULL && !tn_window_show_heap_now(each->data))
    each = each->next;
}

TN_DEFINE_ACTION(close_all_action, GtkApplication) {
  g_autoptr(GList) windows = list_windows(self);
  for (GList *each = windows; each != NULL; each = each->next)
    gtk_window_close(each->data);
}

/* For scripts and signals, where nobody is there to answer a question. */
TN_DEFINE_ACTION(quit_action, GtkApplication) {
  g_autoptr(GList) windows = list_windows(self);
  for (GList *each = windows; each != NULL; each = each->next)
    tn_window_close_unasked(each->data);
}

TN_DEFINE_ACTION(about_action, GtkApplication) {
  tn_show_about(gtk_application_get_active_window(self));
}

/* A closing terminal and its shell send one each, so only a later one ends the process as usual. */
static gboolean on_signal(gpointer number) {
  static gint64 first_us;
  first_us = first_us != 0 ? first_us : g_get_monotonic_time();
  if (g_get_monotonic_time() - first_us > G_USEC_PER_SEC) {
    signal(GPOINTER_TO_INT(number), SIG_DFL);
    raise(GPOINTER_TO_INT(number));
  }
  if (g_application_get_default() != NULL)
    g_action_group_activate_action(G_ACTION_GROUP(g_application_get_default()), "quit", NULL);
  return G_SOURCE_CONTINUE;
}

static void watch_signals(void) {
  struct sigaction hangup;
  sigaction(SIGHUP, NULL, &hangup);
  int unless_nohup = hangup.sa_handler != SIG_IGN ? SIGHUP : 0;
  for (const int *number = (int[]){SIGINT, SIGTERM, unless_nohup, 0}; *number != 0; number++)
    g_unix_signal_add(*number, on_signal, GINT_TO_POINTER(*number));
}

#ifdef TN_HAS_X11
/* GTK's own handler ends the process at once. This one must not return either, nor use widgets. */
static int on_display_lost(Display *display) {
  g_printerr("tenure-gui: %s\n", _("The connection to the display was lost"));
  GApplication *self = g_application_get_default();
  g_autoptr(GList) windows = self != NULL ? list_windows(GTK_APPLICATION(self)) : NULL;
  for (GList *each = windows; each != NULL; each = each->next)
    tn_window_finish_recording(each->data);
  _exit(EXIT_FAILURE);
}
#endif

static void on_startup(GtkApplication *self) {
  static const GActionEntry entries[] = {
      {"new-window", new_window_action}, {"show-heap-now", show_heap_action},
      {"close-all", close_all_action},   {"quit", quit_action},
      {"about", about_action},
  };
  g_action_map_add_action_entries(G_ACTION_MAP(self), entries, G_N_ELEMENTS(entries), self);
  for (gsize i = 0; i < G_N_ELEMENTS(shortcuts); i++)
    gtk_application_set_accels_for_action(self, shortcuts[i].action, shortcuts[i].keys);
  gtk_window_set_default_icon_name(TN_APP_ID);
  g_application_set_default(G_APPLICATION(self));
  watch_signals();
#ifdef TN_HAS_X11
  XSetIOErrorHandler(on_display_lost);
#endif
}

static void on_activate(GtkApplication *self) {
  if (g_object_steal_data(G_OBJECT(self), "has-opened") != NULL)
    return;
  const TnRecordOptions *options = g_object_steal_data(G_OBJECT(self), "options");
  TnWindow *window = tn_window_new(self);
  if (options != NULL)
    tn_window_record(window, options);
}

/* The baseline travels as the hint, which reaches a Tenure that is open already. */
static int on_options(GApplication *self, GVariantDict *options) {
  const char *baseline;
  g_autofree const char **paths = NULL;
  gboolean compares = g_variant_dict_lookup(options, "baseline", "^&ay", &baseline);
  if (!g_variant_dict_lookup(options, G_OPTION_REMAINING, "^a&ay", &paths)) {
    if (compares)
      g_printerr("tenure-gui: %s\n", _("--baseline needs a newer FILE to compare with"));
    return compares ? TN_EXIT_WRONG_USAGE : -1;
  }
  g_autoptr(GError) error = NULL;
  if (!g_application_register(self, NULL, &error)) {
    g_printerr("tenure-gui: %s\n", error->message);
    return EXIT_FAILURE;
  }
  g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_object_unref);
  for (const char **path = paths; *path != NULL; path++)
    g_ptr_array_add(files, g_file_new_for_commandline_arg(*path));
  g_autoptr(GFile) baseline_file = compares ? g_file_new_for_commandline_arg(baseline) : NULL;
  g_autofree char *hint = compares ? g_file_get_uri(baseline_file) : g_strdup("");
  g_application_open(self, (GFile **)files->pdata, files->len, hint);
  g_object_set_data(G_OBJECT(self), "has-opened", self);
  return g_application_get_is_remote(self) ? EXIT_SUCCESS : -1;
}

static void on_open(GtkApplication *self, GFile **files, int n_files, const char *hint) {
  g_autofree char *baseline = g_filename_from_uri(hint, NULL, NULL);
  g_autoptr(GList) windows = list_windows(self);
  TnWindow *window = windows != NULL ? windows->data : tn_window_new(self);
  for (int i = 0; i < n_files; i++) {
    g_autofree char *name = g_file_get_parse_name(files[i]);
    const char *path = g_file_peek_path(files[i]);
    tn_window_open_compared(window, path != NULL ? path : name, baseline);
  }
}

GApplication *tn_application_new(const TnRecordOptions *options, GApplicationFlags flags) {
  GApplication *self =
      G_APPLICATION(adw_application_new(TN_APP_ID, G_APPLICATION_HANDLES_OPEN | flags));
  g_object_set_data(G_OBJECT(self), "options", (gpointer)options);
  g_application_add_main_option(self, "baseline", 0, 0, G_OPTION_ARG_FILENAME,
                                _("Compare with this earlier recording"), _("OLD"));
  g_application_add_main_option(self, G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, "",
                                _("[FILE…]"));
  g_signal_connect(self, "handle-local-options", G_CALLBACK(on_options), NULL);
  g_application_set_option_context_summary(
      self, _("Shows recordings of .NET programs. To make one, give run, attach or snapshot,\n"
              "with the same options as tenure takes."));
  g_signal_connect_after(self, "startup", G_CALLBACK(on_startup), NULL);
  g_signal_connect(self, "activate", G_CALLBACK(on_activate), NULL);
  g_signal_connect(self, "open", G_CALLBACK(on_open), NULL);
  return self;
}
