#include "app/base/widgets.h"

#include "util/input-limits.h"

enum { MAX_LABEL_BYTES = 1000 };

guint tn_signal_new(gpointer object_class, const char *name) {
  return g_signal_new(name, G_TYPE_FROM_CLASS(object_class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                      G_TYPE_NONE, 0);
}

guint tn_point_signal_new(gpointer object_class, const char *name) {
  return g_signal_new(name, G_TYPE_FROM_CLASS(object_class), G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                      G_TYPE_NONE, 2, G_TYPE_DOUBLE, G_TYPE_DOUBLE);
}

GtkWidget *tn_label_new(const char *text, const char *classes, PangoEllipsizeMode ellipsize) {
  g_auto(GStrv) names = g_strsplit(classes, " ", -1);
  return g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "ellipsize", ellipsize,
                      "css-classes", names, NULL);
}

void tn_label_wrap_at_dots(GtkLabel *label) {
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
  pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
  const char *text = gtk_label_get_text(label);
  for (const char *mark = text; (mark = strpbrk(mark, ".<")) != NULL;) {
    if (!g_ascii_isalpha(*++mark))
      continue;
    gsize length = strcspn(mark, ".< \n");
    PangoAttribute *word = pango_attr_word_new();
    word->start_index = mark - text;
    word->end_index = word->start_index + length + (mark[length] != '\0');
    pango_attr_list_insert(attributes, word);
  }
  gtk_label_set_attributes(label, attributes);
}

GtkWidget *tn_paragraph_new(const char *text, const char *classes) {
  GtkWidget *label = tn_label_new(text, classes, PANGO_ELLIPSIZE_NONE);
  /* Without a least width, GTK finds one by breaking the text after every letter. */
  g_object_set(label, "width-chars", MIN((int)strlen(text), 18), "wrap", TRUE, "wrap-mode",
               PANGO_WRAP_WORD_CHAR, NULL);
  tn_label_wrap_at_dots(GTK_LABEL(label));
  return label;
}

AdwActionRow *tn_plain_row_new(const char *title, const char *subtitle) {
  g_autofree char *title_markup = g_markup_escape_text(title, -1);
  g_autofree char *subtitle_markup = g_markup_escape_text(subtitle, -1);
  return g_object_new(ADW_TYPE_ACTION_ROW, "title", title_markup, "subtitle", subtitle_markup,
                      "title-lines", 1, "subtitle-lines", 1, NULL);
}

void tn_label_show_text(GtkLabel *label, const char *text) {
  g_autofree char *cut = tn_dup_cut_text(text != NULL ? text : "", MAX_LABEL_BYTES);
  gtk_label_set_text(label, cut);
  gtk_widget_set_visible(GTK_WIDGET(label), text != NULL && *text != '\0');
}

void tn_stack_show(GtkStack *stack, const char *name) {
  GtkWidget *shown = gtk_stack_get_child_by_name(stack, name);
  gtk_widget_set_visible(shown, TRUE);
  gtk_stack_set_visible_child(stack, shown);
  for (GtkWidget *child = gtk_widget_get_first_child(GTK_WIDGET(stack)); child != NULL;
       child = gtk_widget_get_next_sibling(child))
    gtk_widget_set_visible(child, child == shown);
}

void tn_box_clear(GtkBox *box) {
  for (GtkWidget *child; (child = gtk_widget_get_first_child(GTK_WIDGET(box))) != NULL;)
    gtk_box_remove(box, child);
}

void tn_list_box_clear(GtkListBox *list) {
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(list, 0)) != NULL;)
    gtk_list_box_remove(list, GTK_WIDGET(row));
}

void tn_list_box_show_row(GtkListBox *list, GtkListBoxRow *row) {
  enum { MARGIN = 32 };
  graphene_rect_t bounds;
  gtk_list_box_select_row(list, row);
  if (row != NULL && gtk_widget_compute_bounds(GTK_WIDGET(row), GTK_WIDGET(list), &bounds))
    gtk_adjustment_clamp_page(gtk_list_box_get_adjustment(list), bounds.origin.y - MARGIN,
                              bounds.origin.y + bounds.size.height + MARGIN);
}

void tn_widget_set_class(gpointer widget, const char *name, gboolean set) {
  if (set)
    gtk_widget_add_css_class(widget, name);
  else
    gtk_widget_remove_css_class(widget, name);
}

void tn_widget_set_accessible_label(gpointer widget, const char *label) {
  gtk_accessible_update_property(widget, GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
}

/* The first of its kind below `widget`, or NULL. */
static GtkWidget *find_inner(GtkWidget *widget, GType type) {
  GtkWidget *found = NULL;
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL && found == NULL;
       child = gtk_widget_get_next_sibling(child))
    found = g_type_is_a(G_OBJECT_TYPE(child), type) ? child : find_inner(child, type);
  return found;
}

static void name_row(AdwPreferencesRow *row) {
  g_autoptr(GString) title = g_string_new(adw_preferences_row_get_title(row));
  g_string_replace(title, "_", "", 1);
  GtkWidget *parts[] = {GTK_WIDGET(row), find_inner(GTK_WIDGET(row), GTK_TYPE_SWITCH)};
  for (gsize i = 0; i < G_N_ELEMENTS(parts) && parts[i] != NULL; i++) {
    gtk_accessible_reset_relation(GTK_ACCESSIBLE(parts[i]), GTK_ACCESSIBLE_RELATION_LABELLED_BY);
    tn_widget_set_accessible_label(parts[i], title->str);
  }
}

void tn_widget_name_inner_controls(gpointer widget) {
  if (GTK_IS_DROP_DOWN(widget))
    gtk_accessible_update_relation(GTK_ACCESSIBLE(find_inner(widget, GTK_TYPE_TOGGLE_BUTTON)),
                                   GTK_ACCESSIBLE_RELATION_LABELLED_BY, widget, NULL, -1);
  if (ADW_IS_EXPANDER_ROW(widget) || ADW_IS_COMBO_ROW(widget))
    name_row(widget);
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child != NULL;
       child = gtk_widget_get_next_sibling(child))
    tn_widget_name_inner_controls(child);
}

TnPalette tn_palette_for_window(void) {
  return tn_palette_for_style(adw_style_manager_get_dark(adw_style_manager_get_default()));
}

void tn_action_set_enabled(gpointer map, const char *name, gboolean enabled) {
  g_simple_action_set_enabled(G_SIMPLE_ACTION(g_action_map_lookup_action(map, name)), enabled);
}

void tn_action_set_state(gpointer map, const char *name, GVariant *state) {
  g_simple_action_set_state(G_SIMPLE_ACTION(g_action_map_lookup_action(map, name)), state);
}

void tn_menu_append_target(GMenu *menu, const char *label, const char *action, GVariant *target) {
  g_autoptr(GString) literal = g_string_new(label);
  g_string_replace(literal, "_", "__", 0); /* or it would mark a mnemonic */
  g_autoptr(GMenuItem) item = g_menu_item_new(literal->str, NULL);
  g_menu_item_set_action_and_target_value(item, action, target);
  g_menu_append_item(menu, item);
}

/* Takes the place of the one before, which would otherwise come back stale. */
static void show_toast(gpointer widget, const char *text, guint seconds, const char *button,
                       const char *view) {
  GObject *overlay = G_OBJECT(
      adw_application_window_get_content(ADW_APPLICATION_WINDOW(gtk_widget_get_root(widget))));
  g_autofree char *markup = g_markup_escape_text(text, -1);
  AdwToast *older = g_object_get_data(overlay, "toast");
  if (older != NULL && g_object_get_data(G_OBJECT(older), "is-shown") != NULL)
    adw_toast_dismiss(older);
  AdwToast *toast = adw_toast_new(markup);
  adw_toast_set_timeout(toast, seconds);
  if (button != NULL)
    g_object_set(toast, "action-target", g_variant_new_string(view), "action-name", "win.show-view",
                 "button-label", button, NULL);
  g_object_set_data(G_OBJECT(toast), "is-shown", toast);
  g_signal_connect(toast, "dismissed", G_CALLBACK(g_object_steal_data), "is-shown");
  g_object_set_data_full(overlay, "toast", g_object_ref(toast), g_object_unref);
  adw_toast_overlay_add_toast(ADW_TOAST_OVERLAY(overlay), toast);
}

void tn_toast(gpointer widget, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  show_toast(widget, text, 3, NULL, NULL);
}

void tn_toast_long(gpointer widget, const char *text, const char *button, const char *view) {
  show_toast(widget, text, 8, button, view);
}

void tn_copy_text(gpointer widget, const char *text) {
  gdk_clipboard_set_text(gtk_widget_get_clipboard(widget), text);
  tn_toast(widget, _("Copied"));
}

char *tn_dup_cut_text(const char *text, gsize max_bytes) {
  return tn_text_cut(g_strndup(text, strnlen(text, max_bytes + 1)), max_bytes);
}

const char *tn_text_find(const char *text, const char *part) {
  gsize length = strlen(part);
  char first = g_ascii_tolower(*part);
  for (; text != NULL && *text != '\0'; text++)
    if (g_ascii_tolower(*text) == first && g_ascii_strncasecmp(text, part, length) == 0)
      return text;
  return NULL;
}

char *tn_editable_dup_trimmed(GtkEditable *entry) {
  return g_strstrip(g_strdup(gtk_editable_get_text(entry)));
}
