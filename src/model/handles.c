/* GC handles, from creation to destruction. */
#include "model/model-private.h"

typedef struct {
  guint64 handle; /* first, as the key of `handles` */
  TnFactKey creation;
} Handle;

static void end_handle(TnModel *self, guint64 handle) {
  Handle *found = g_hash_table_lookup(self->handles, &handle);
  if (found == NULL)
    return;
  found->creation.end_tick = self->tick + 1;
  tn_tally_add(&self->tallies[TN_FACT_HANDLE], &found->creation, 1, 0);
  g_hash_table_remove(self->handles, &handle);
}

void tn_model_create_handle(TnModel *self, TnThreadId thread, TnStackId stack, guint64 handle) {
  end_handle(self, handle);
  Handle *created = g_new(Handle, 1);
  *created = (Handle){
      handle,
      {tn_model_intern_site(self, 0, 0, stack), thread, self->tick, 0, TN_GENERATION_UNKNOWN}};
  g_hash_table_add(self->handles, created);
}

void tn_model_destroy_handle(TnModel *self, TnThreadId thread, TnStackId stack, guint64 handle) {
  end_handle(self, handle);
  tn_model_add_fact(self, TN_FACT_HANDLE_FREE, thread, tn_model_intern_site(self, 0, 0, stack), 1,
                    0);
}

static void tally_handle(gpointer key, gpointer value, gpointer tally) {
  tn_tally_add(tally, &((Handle *)key)->creation, 1, 0);
}

/* Call as a tick begins, when the tally is empty. */
void tn_model_write_live_handles(TnModel *self) {
  g_autoptr(TnBulkWriter) writer = tn_model_new_open_writer(self, &tn_fact_tables[TN_FACT_HANDLE]);
  g_hash_table_foreach(self->handles, tally_handle, &self->tallies[TN_FACT_HANDLE]);
  tn_tally_drain(&self->tallies[TN_FACT_HANDLE], writer);
}
