#include "analysis/stacks/profile-keys.h"

#include <glib/gi18n.h>

struct TnProfileKeys {
  TnProfile *profile;
  const TnSelection *selection;
  const TnNames *names;
  GHashTable *by_name[TN_LABEL_THREAD + 1];
  guint32 *frames, *owners, *types; /* by id: the key plus one, or 0 until it is needed */
};

TnProfileKeys *tn_profile_keys_new(TnProfile *profile, const TnSelection *selection) {
  TnProfileKeys *self = g_new0(TnProfileKeys, 1);
  self->profile = profile;
  self->selection = selection;
  for (gsize kind = 0; kind < G_N_ELEMENTS(self->by_name); kind++)
    self->by_name[kind] = g_hash_table_new(g_str_hash, g_str_equal);
  return self;
}

void tn_profile_keys_free(TnProfileKeys *self) {
  for (gsize kind = 0; kind < G_N_ELEMENTS(self->by_name); kind++)
    g_hash_table_unref(self->by_name[kind]);
  g_free(self->frames);
  g_free(self);
}

void tn_profile_keys_use_names(TnProfileKeys *self, const TnNames *names) {
  self->names = names;
  g_free(self->frames);
  self->frames = g_new0(guint32, 2 * (gsize)names->n_functions + names->n_types);
  self->owners = self->frames + names->n_functions;
  self->types = self->owners + names->n_functions;
}

static const char *keep(TnProfileKeys *self, char *text) {
  const char *kept = g_string_chunk_insert_const(self->profile->texts, text);
  g_free(text);
  return kept;
}

/* The label's texts must outlive the profile. */
static guint32 intern(TnProfileKeys *self, TnLabel label) {
  GArray *labels = self->profile->labels;
  gpointer known = NULL;
  if (g_hash_table_lookup_extended(self->by_name[label.kind], label.name, NULL, &known)) {
    TnLabel *first = &g_array_index(labels, TnLabel, GPOINTER_TO_UINT(known));
    if (g_strcmp0(first->detail, label.detail) != 0)
      first->detail = NULL; /* overloads have no one signature */
    return GPOINTER_TO_UINT(known);
  }
  g_hash_table_insert(self->by_name[label.kind], (gpointer)label.name,
                      GUINT_TO_POINTER(labels->len));
  g_array_append_val(labels, label);
  g_array_set_size(self->profile->selected, labels->len);
  return labels->len - 1;
}

static TnLabel describe_function(TnProfileKeys *self, TnLabelKind kind, TnFunctionId id) {
  const TnFunction *function = &self->names->functions[id];
  TnLabel label = {kind, function->name, function->module, .facet = TN_FACET_FUNCTION};
  if (kind == TN_LABEL_FUNCTION) {
    label.detail = function->signature;
    label.pattern = function->name;
  } else if (kind == TN_LABEL_MODULE && function->module != NULL) {
    label.name = function->module;
    label.pattern = keep(self, g_strconcat("assembly:", function->module, NULL));
  } else if (kind == TN_LABEL_CLASS && function->class_length > 0) {
    label.name = keep(self, g_strndup(function->name, function->class_length));
    label.pattern = keep(self, g_strconcat(label.name, ".*", NULL));
  } else {
    label = (TnLabel){kind, kind == TN_LABEL_CLASS ? _("[no class]") : _("[unknown module]")};
  }
  return label;
}

guint32 tn_profile_keys_get_frame(TnProfileKeys *self, TnFunctionId function) {
  if (self->frames[function] == 0) {
    guint32 key = intern(self, describe_function(self, self->profile->spec.frames, function));
    self->frames[function] = key + 1;
    if (tn_selection_matches_function(self->selection, &self->names->functions[function]))
      g_array_index(self->profile->selected, guint8, key) = TRUE;
  }
  return self->frames[function] - 1;
}

guint32 tn_profile_keys_get_owner(TnProfileKeys *self, TnFunctionId function) {
  if (self->owners[function] == 0) {
    gboolean by_class = self->profile->spec.leaves == TN_LEAVES_CLASSES;
    TnLabel label = describe_function(self, by_class ? TN_LABEL_CLASS : TN_LABEL_MODULE, function);
    label.is_leaf = TRUE;
    self->owners[function] = intern(self, label) + 1;
  }
  return self->owners[function] - 1;
}

guint32 tn_profile_keys_get_type(TnProfileKeys *self, TnTypeId id) {
  if (self->types[id] == 0) {
    const TnType *type = &self->names->types[id];
    TnLabel label = {(type->flags & TN_TYPE_LABEL) != 0 ? TN_LABEL_MODULE : TN_LABEL_TYPE,
                     type->name, .is_leaf = TRUE, .facet = TN_FACET_TYPE, .pattern = type->name};
    self->types[id] = intern(self, label) + 1;
  }
  return self->types[id] - 1;
}

guint32 tn_profile_keys_get_thread(TnProfileKeys *self, const TnThread *thread) {
  if (thread == NULL)
    return intern(self, (TnLabel){TN_LABEL_THREAD, _("[unknown thread]")});
  long long id = thread->os_id;
  char *name = thread->name != NULL ? g_strdup_printf(_("Thread %lld (%s)"), id, thread->name)
                                    : g_strdup_printf(_("Thread %lld"), id);
  return intern(
      self, (TnLabel){TN_LABEL_THREAD, keep(self, name), .facet = TN_FACET_THREAD, .value = id});
}

guint32 tn_profile_keys_get_other(TnProfileKeys *self, const char *name) {
  return intern(self, (TnLabel){TN_LABEL_OTHER, name});
}
