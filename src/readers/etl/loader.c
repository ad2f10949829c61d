#include "readers/etl/loader.h"

#define GROUP_BYTES ((gsize)2 << 20)
#define GROUP_BUFFERS 256

typedef struct {
  const TnEtlBuffer *buffers;
  guint n_buffers;
  guint8 *bytes;
  gsize capacity;
  TnPayload records[GROUP_BUFFERS];
} Group;

struct TnEtlLoader {
  const TnEtlBuffer *next, *end; /* those in no group yet */
  Group groups[2];
  Group *ready, *loading;
  guint n_taken;
  GThread *thread;
};

static gpointer load(gpointer data) {
  Group *group = data;
  guint8 *out = group->bytes;
  for (guint i = 0; i < group->n_buffers; out += group->buffers[i++].size)
    group->records[i] = tn_etl_buffer_load(&group->buffers[i], out);
  return NULL;
}

static void start_loading(TnEtlLoader *self) {
  Group *group = self->loading;
  gsize size = 1;
  group->buffers = self->next;
  for (group->n_buffers = 0;
       self->next != self->end && group->n_buffers < GROUP_BUFFERS && size < GROUP_BYTES;
       group->n_buffers++)
    size += self->next++->size;
  if (size > group->capacity)
    group->bytes = g_realloc(group->bytes, group->capacity = size);
  if (group->n_buffers > 0)
    self->thread = g_thread_try_new("loader", load, group, NULL);
}

TnEtlLoader *tn_etl_loader_new(const TnEtlBuffer *buffers, guint n_buffers) {
  TnEtlLoader *self = g_new0(TnEtlLoader, 1);
  self->next = buffers;
  self->end = buffers + n_buffers;
  self->ready = &self->groups[0];
  self->loading = &self->groups[1];
  start_loading(self);
  return self;
}

void tn_etl_loader_free(TnEtlLoader *self) {
  if (self->thread != NULL)
    g_thread_join(self->thread);
  g_free(self->ready->bytes);
  g_free(self->loading->bytes);
  g_free(self);
}

TnPayload tn_etl_loader_next(TnEtlLoader *self) {
  if (self->n_taken == self->ready->n_buffers) {
    Group *loaded = self->loading;
    if (self->thread != NULL)
      g_thread_join(g_steal_pointer(&self->thread));
    else
      load(loaded);
    self->loading = self->ready;
    self->ready = loaded;
    self->n_taken = 0;
    start_loading(self);
  }
  return self->ready->records[self->n_taken++];
}
