/* What a recording is known not to have seen. */
#include "model/model-private.h"

void tn_model_set_paused(TnModel *self, gboolean paused, const char *mark) {
  tn_model_add_mark(self, mark);
  tn_bulk_writer_append(self->pause_rows, (guint64[]){self->tick, paused});
}

void tn_model_note_hidden_frame(TnModel *self, TnFunctionId function, TnFunctionId host) {
  tn_bulk_writer_append(self->hidden_frame_rows, (guint64[]){function, host});
}
