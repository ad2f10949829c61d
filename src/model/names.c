/* Types, functions, stacks, sites and threads get their ids here. */
#include "model/model-private.h"

#include "util/input-limits.h"

char *tn_dup_valid_text(const char *text) {
  return text != NULL ? g_utf8_make_valid(text, -1) : NULL;
}

/* Looks at no more of it than is kept, since one label may come with every record. */
static char *dup_label(const char *text) {
  if (text == NULL)
    return NULL;
  gssize length = (gssize)strnlen(text, TN_MAX_LABEL_BYTES + 1);
  return tn_text_cut(g_utf8_make_valid(text, length), TN_MAX_LABEL_BYTES);
}

void tn_model_init_names(TnModel *self) {
  self->type_names = tn_name_writer_new(self->store, self->process, TN_NAME_TYPE);
  self->function_names = tn_name_writer_new(self->store, self->process, TN_NAME_FUNCTION);
  self->functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  /* No real frame has this caller, so a call to the unknown function is not the empty stack. */
  tn_interner_add(&self->frames, &(TnFrame){G_MAXUINT32, 0}, sizeof(TnFrame));
  *(TnFrame *)self->frames.keys = (TnFrame){0};
  tn_bulk_writer_append(self->frame_rows, (guint64[]){0, 0, 0});
  tn_model_intern_site(self, 0, 0, 0);
  tn_interner_add(&self->threads, &(guint64){0}, sizeof(guint64));
}

void tn_model_clear_names(TnModel *self) {
  tn_name_writer_free(self->type_names);
  tn_name_writer_free(self->function_names);
  g_hash_table_unref(self->functions);
  tn_interner_clear(&self->frames);
  tn_interner_clear(&self->sites);
  tn_interner_clear(&self->threads);
  g_free(self->site_states);
}

static void write_type(TnModel *self, TnTypeId renames, const char *name, const char *module,
                       TnTypeFlags flags) {
  g_autofree char *valid_name = tn_dup_valid_text(name);
  g_autofree char *valid_module = dup_label(module);
  tn_name_writer_add(self->type_names,
                     &(TnStoredName){renames, flags, valid_name, NULL, valid_module});
}

TnTypeId tn_model_add_type(TnModel *self, const char *name, const char *module, TnTypeFlags flags) {
  write_type(self, 0, name, module, flags);
  return ++self->n_types;
}

void tn_model_rename_type(TnModel *self, TnTypeId type, const char *name, const char *module,
                          TnTypeFlags flags) {
  if (type != 0)
    write_type(self, type, name, module, flags);
}

TnFunctionId tn_model_intern_function(TnModel *self, const char *class_name, const char *method,
                                      const char *signature, const char *module) {
  g_autofree char *valid_class = tn_dup_valid_text(class_name != NULL ? class_name : "");
  g_autofree char *valid_method = tn_dup_valid_text(method);
  g_autofree char *valid_signature = tn_dup_valid_text(signature);
  g_autofree char *valid_module = dup_label(module);
  /* Valid text never holds this separator. */
  g_autofree char *key = g_strjoin("\xff", valid_class, valid_method,
                                   signature != NULL ? valid_signature : "", valid_module, NULL);
  TnFunctionId id = GPOINTER_TO_UINT(g_hash_table_lookup(self->functions, key));
  if (id != 0)
    return id;
  id = g_hash_table_size(self->functions) + 1;
  g_hash_table_insert(self->functions, g_steal_pointer(&key), GUINT_TO_POINTER(id));
  g_autofree char *name = g_strconcat(valid_class, *valid_class ? "." : "", valid_method, NULL);
  tn_name_writer_add(self->function_names,
                     &(TnStoredName){0, strlen(valid_class), name, valid_signature, valid_module});
  return id;
}

TnStackId tn_model_intern_stack(TnModel *self, TnStackId caller, TnFunctionId function) {
  guint32 n_known = self->frames.n_keys;
  TnStackId id = tn_interner_add(&self->frames, &(TnFrame){caller, function}, sizeof(TnFrame));
  if (id == n_known)
    tn_bulk_writer_append(self->frame_rows, (guint64[]){id, caller, function});
  return id;
}

TnSiteId tn_model_intern_site(TnModel *self, TnTypeId type, guint64 size_bytes, TnStackId stack) {
  guint32 n_known = self->sites.n_keys;
  TnSiteId id = tn_interner_add(&self->sites, &(TnSite){type, stack, size_bytes}, sizeof(TnSite));
  if (id != n_known)
    return id;
  if (id == self->site_capacity) {
    self->site_capacity = MAX(id * 2, 256);
    self->site_states = g_renew(TnSiteState, self->site_states, self->site_capacity);
  }
  self->site_states[id] = (TnSiteState){.size_bytes = size_bytes};
  tn_bulk_writer_append(self->site_rows, (guint64[]){id, type, stack, size_bytes});
  return id;
}

TnThreadId tn_model_intern_thread(TnModel *self, guint64 os_id) {
  guint32 n_known = self->threads.n_keys;
  TnThreadId id = tn_interner_add(&self->threads, &os_id, sizeof os_id);
  if (id == n_known)
    tn_store_write(self->store, "INSERT INTO threads VALUES (?, ?, ?, NULL)", "iil", self->process,
                   id, os_id);
  return id;
}

void tn_model_name_thread(TnModel *self, TnThreadId thread, const char *name) {
  g_autofree char *valid = dup_label(name);
  tn_store_write(self->store, "UPDATE threads SET name = ? WHERE process = ? AND id = ?", "sii",
                 valid, self->process, thread);
}

TnSite tn_model_get_site(TnModel *self, TnSiteId site) {
  return ((TnSite *)self->sites.keys)[site];
}
