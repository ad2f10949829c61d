#include "analysis/stacks/label.h"

#include <glib/gi18n.h>

#include <string.h>

#include "analysis/units.h"

const TnColumn tn_link_columns[] = {
    [TN_LINK_FUNCTION] = {"link_function", "", TN_CELL_TEXT, TN_COLUMN_HIDDEN, TN_FACET_FUNCTION},
    [TN_LINK_TYPE] = {"link_type", "", TN_CELL_TEXT, TN_COLUMN_HIDDEN, TN_FACET_TYPE},
    [TN_LINK_THREAD] = {"link_thread", "", TN_CELL_ID, TN_COLUMN_HIDDEN, TN_FACET_THREAD},
    [TN_LINK_OBJECT] = {"link_object", "", TN_CELL_ADDRESS, TN_COLUMN_HIDDEN, TN_FACET_OBJECT},
};

const char *tn_label_kind_get_name(TnLabelKind kind) {
  static const char *const names[] = {N_("other"), N_("function"), N_("type"),
                                      N_("class"), N_("module"),   N_("thread")};
  return names[kind];
}

static char *drop_type_parameters(const char *name) {
  static GRegex *parameters;
  if (g_once_init_enter(&parameters))
    g_once_init_leave(&parameters, g_regex_new("(?<=\\w)<[^<>]*>", 0, 0, NULL));
  char *result = g_regex_replace_literal(parameters, name, -1, 0, "", 0, NULL);
  return result != NULL ? result : g_strdup(name);
}

char *tn_label_shorten(TnLabelKind kind, const char *name) {
  if (kind == TN_LABEL_FUNCTION) {
    g_autofree char *short_name = tn_shorten_function_name(name);
    return drop_type_parameters(short_name);
  }
  if (kind == TN_LABEL_TYPE || kind == TN_LABEL_CLASS)
    return tn_shorten_type_name(name);
  return g_strdup(name);
}

const char *tn_label_find_method(const char *name) {
  const char *method = name;
  int depth = 0;
  for (const char *c = name; *c != '\0'; c++) {
    depth += strchr("<[(", *c) != NULL ? 1 : strchr(">])", *c) != NULL ? -1 : 0;
    /* The second of two dots belongs to ".ctor". */
    if (depth == 0 && *c == '.' && c > method && c[1] != '\0')
      method = c + 1;
  }
  return method;
}

void tn_label_select(const TnLabel *self, TnSelection *link) {
  if (self->pattern != NULL)
    tn_selection_add_pattern(link, self->facet, self->pattern);
  else if (self->facet != TN_FACET_NONE)
    tn_selection_set(link, self->facet, self->value);
}

void tn_label_fill_link_cells(const TnLabel *self, TnCell *cells) {
  for (guint i = 0; i < TN_N_LINK_COLUMNS; i++) {
    gboolean used = tn_link_columns[i].facet == self->facet;
    if (tn_link_columns[i].kind == TN_CELL_TEXT)
      cells[i].text = used ? self->pattern : NULL;
    else
      cells[i].integer = used ? self->value : TN_UNKNOWN;
  }
}

gboolean tn_is_framework(const char *name, const char *module) {
  static const char *const families[] = {"System", "Microsoft.AspNetCore", "Microsoft.Extensions",
                                         "mscorlib"};
  const char *text = module != NULL ? module : name;
  for (gsize i = 0; text != NULL && i < G_N_ELEMENTS(families); i++) {
    if (g_str_has_prefix(text, families[i]) && strcspn(text + strlen(families[i]), ".") == 0)
      return TRUE;
  }
  return FALSE;
}
