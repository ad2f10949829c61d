/* Stock dialogs. Later GTK releases replace these classes, so they are named only here. */
#pragma once

#include <adwaita.h>

typedef enum {
  TN_CHOOSE_RECORDING,
  TN_CHOOSE_FILE,
  TN_CHOOSE_FOLDER,
} TnChooseKind;

/* Called only if the user chooses, and `owner` is still there. */
typedef void (*TnPathChosen)(gpointer owner, const char *path);

/* `owner` is a widget in the parent window. */
void tn_choose_path(gpointer owner, const char *title, TnChooseKind kind, TnPathChosen chosen);
void tn_choose_save_path(gpointer owner, const char *title, const char *name, TnPathChosen chosen);

typedef struct {
  const char *id;
  const char *label; /* translatable, with a mnemonic */
  AdwResponseAppearance appearance;
} TnAnswer;

/* Not called for Cancel. `extra` is the question's extra widget, or NULL. */
typedef void (*TnAnswered)(gpointer owner, const char *id, GtkWidget *extra);

/* Offers Cancel and `answers`, which end with a NULL id; the last is the default. */
void tn_ask(gpointer owner, const char *heading, const char *body, GtkWidget *extra,
            const TnAnswer *answers, TnAnswered answered);
void tn_show_error(gpointer owner, const char *heading, const char *message);
/* A toast, or the error if there is one. */
void tn_announce_saved(gpointer owner, const char *path, const GError *error);
void tn_show_about(GtkWindow *parent);

/* For a dialog of our own: sets its template, and lets Escape close it. */
void tn_dialog_class_init(GtkWidgetClass *class, const char *resource);

/* Messages of errors are written to follow "tenure: ". This makes a sentence of one. */
char *tn_dup_sentence(const char *message);
