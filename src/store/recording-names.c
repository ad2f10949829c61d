/* Loads types, functions, stacks and sites, and checks every id in them. */
#include <glib/gi18n.h>

#include "store/core-tables.h"
#include "store/name-blocks.h"
#include "store/recording-private.h"
#include "store/source-name.h"

static gboolean add_stored_names(TnRecording *self, TnNameKind kind, GArray *items,
                                 GError **error) {
  g_autoptr(GArray) stored = tn_recording_load_stored_names(self, self->outline.process.id, kind,
                                                            self->texts, &(guint64){0}, error);
  for (guint id = 1; stored != NULL && id < stored->len; id++) {
    const TnStoredName *name = &g_array_index(stored, TnStoredName, id);
    if (kind == TN_NAME_TYPE) {
      g_array_append_vals(items, &(TnType){name->name, name->module, name->number}, 1);
      continue;
    }
    TnFunction function = {name->name, name->number, name->signature, name->module};
    if (!g_utf8_validate_len(function.name, function.class_length, NULL))
      function.class_length = 0;
    tn_function_take_source_name(&function, self->texts);
    g_array_append_val(items, function);
  }
  return stored != NULL;
}

static gboolean add_frames(const TnBulkBlock *block, gpointer data, GError **error) {
  TnLoad *load = data;
  g_array_set_size(load->items, block->first_row + block->n_rows);
  for (guint row = 0; row < block->n_rows; row++) {
    guint64 id = block->first_row + row;
    guint64 parent = block->columns[TN_FRAMES_PARENT][row];
    guint64 function = block->columns[TN_FRAMES_FUNCTION][row];
    if (parent >= MAX(id, 1) || function >= load->recording->names.n_functions)
      return tn_recording_fail_damaged(load->recording, error);
    g_array_index(load->items, TnFrame, id) = (TnFrame){parent, function};
  }
  return TRUE;
}

static gboolean add_sites(const TnBulkBlock *block, gpointer data, GError **error) {
  TnLoad *load = data;
  const TnNames *names = &load->recording->names;
  g_array_set_size(load->items, block->first_row + block->n_rows);
  for (guint row = 0; row < block->n_rows; row++) {
    guint64 type = block->columns[TN_SITES_TYPE][row];
    guint64 stack = block->columns[TN_SITES_STACK][row];
    if (type >= names->n_types || stack >= names->n_frames)
      return tn_recording_fail_damaged(load->recording, error);
    g_array_index(load->items, TnSite, block->first_row + row) =
        (TnSite){type, stack, block->columns[TN_SITES_SIZE][row]};
  }
  return TRUE;
}

static void group_types(GArray *types) {
  g_autoptr(GHashTable) first_by_name = g_hash_table_new(g_str_hash, g_str_equal);
  for (TnTypeId id = 0; id < types->len; id++) {
    TnType *type = &g_array_index(types, TnType, id);
    const TnType *first = g_hash_table_lookup(first_by_name, type->name);
    type->group = first != NULL ? first->group : id;
    if (first == NULL)
      g_hash_table_insert(first_by_name, (char *)type->name, type);
  }
}

static gboolean load_names(TnRecording *self, GError **error) {
  TnNames *names = &self->names;
  g_autoptr(GArray) types = g_array_new(FALSE, FALSE, sizeof(TnType));
  g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(TnFunction));
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(TnFrame));
  g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(TnSite));
  g_array_append_vals(types, &(TnType){_("(unknown type)")}, 1);
  g_array_append_vals(functions, &(TnFunction){_("(unknown method)")}, 1);

  if (!add_stored_names(self, TN_NAME_TYPE, types, error) ||
      !add_stored_names(self, TN_NAME_FUNCTION, functions, error))
    return FALSE;
  group_types(types);
  names->types = tn_recording_keep_array(self, &types, &names->n_types);
  names->functions = tn_recording_keep_array(self, &functions, &names->n_functions);

  if (!tn_recording_check_length(self, &tn_table_frames, error) ||
      !tn_recording_check_length(self, &tn_table_sites, error) ||
      !tn_bulk_scan(self, &tn_table_frames, 0, ~(1U << TN_FRAMES_ID), add_frames,
                    &(TnLoad){self, frames}, NULL, error))
    return FALSE;
  tn_frames_join_state_machines((TnFrame *)frames->data, frames->len, names->functions);
  names->frames = tn_recording_keep_array(self, &frames, &names->n_frames);
  if (!tn_bulk_scan(self, &tn_table_sites, 0, ~(1U << TN_SITES_ID), add_sites,
                    &(TnLoad){self, sites}, NULL, error))
    return FALSE;
  if (sites->len == 0)
    return tn_recording_fail_damaged(self, error);
  names->sites = tn_recording_keep_array(self, &sites, &names->n_sites);
  return TRUE;
}

const TnNames *tn_recording_get_names(TnRecording *self, GError **error) {
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&self->names_lock);
  return self->names.sites != NULL || load_names(self, error) ? &self->names : NULL;
}
