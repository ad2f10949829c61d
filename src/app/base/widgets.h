/* Small things that many widgets need. */
#pragma once

#include <adwaita.h>
#include <glib/gi18n.h>

#include "charts/chart.h"

#define TN_RESOURCE(name) "/io/github/tenure_profiler/Tenure/" name

/* The handler of a GActionEntry, with `self` of the given type. */
// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses
#define TN_DEFINE_ACTION(name, Type)                                                               \
  static void name##_body(Type *self, GVariant *parameter);                                        \
  static void name(GSimpleAction *action, GVariant *parameter, gpointer data) {                    \
    name##_body(data, parameter);                                                                  \
  }                                                                                                \
  static void name##_body(Type *self, GVariant *parameter)
// NOLINTEND(bugprone-macro-parentheses)

/* A signal that runs last and has no arguments. */
guint tn_signal_new(gpointer object_class, const char *name);
/* One whose arguments are x and y, as doubles. */
guint tn_point_signal_new(gpointer object_class, const char *name);

/* Plain text that starts at the left. `classes` are style classes, with a space between. */
GtkWidget *tn_label_new(const char *text, const char *classes, PangoEllipsizeMode ellipsize);
GtkWidget *tn_paragraph_new(const char *text, const char *classes);
/* A row of two lines, neither of which is taken for markup. */
AdwActionRow *tn_plain_row_new(const char *title, const char *subtitle);
/* Hides the label while it has no text. */
void tn_label_show_text(GtkLabel *label, const char *text);
/* Lets the label's present text wrap between the parts of a dotted name, without hyphens. */
void tn_label_wrap_at_dots(GtkLabel *label);

/* Also hides the other pages, which GTK 4.8 would still offer to screen readers. */
void tn_stack_show(GtkStack *stack, const char *name);
void tn_box_clear(GtkBox *box);
void tn_list_box_clear(GtkListBox *list);
/* Selects the row, and scrolls to it without taking the keyboard. */
void tn_list_box_show_row(GtkListBox *list, GtkListBoxRow *row);
void tn_widget_set_class(gpointer widget, const char *name, gboolean set);
void tn_widget_set_accessible_label(gpointer widget, const char *label);
/* In a drop-down or an expander row, the keyboard lands on inner widgets that GTK 4.8 leaves
 * without a name. This names those of `widget` and of all below it. */
void tn_widget_name_inner_controls(gpointer widget);
/* The colours of charts, for the current style. */
TnPalette tn_palette_for_window(void);

void tn_action_set_enabled(gpointer map, const char *name, gboolean enabled);
void tn_action_set_state(gpointer map, const char *name, GVariant *state);
void tn_menu_append_target(GMenu *menu, const char *label, const char *action, GVariant *target);

/* Shows plain text over the main window that `widget` is in, whose content is a toast overlay. */
void tn_toast(gpointer widget, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* One that stays longer. `button`, which may be NULL, goes to the view named `view`. */
void tn_toast_long(gpointer widget, const char *text, const char *button, const char *view);
void tn_copy_text(gpointer widget, const char *text);

/* The text, cut with an ellipsis if it is longer: laying out pages of it would stall the window. */
char *tn_dup_cut_text(const char *text, gsize max_bytes);
/* Where `part` is in `text`, ignoring the case of ASCII letters; NULL if nowhere. */
const char *tn_text_find(const char *text, const char *part);

/* Its text, without the space around it. */
char *tn_editable_dup_trimmed(GtkEditable *entry);
