/* Reads and decompresses buffers on another thread, a little ahead of their use. */
#pragma once

#include "readers/etl/file.h"

typedef struct TnEtlLoader TnEtlLoader;

/* The buffers must outlast it. */
TnEtlLoader *tn_etl_loader_new(const TnEtlBuffer *buffers, guint n_buffers);
void tn_etl_loader_free(TnEtlLoader *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnEtlLoader, tn_etl_loader_free)

/* Call it once for each buffer. The records last until the next call. */
TnPayload tn_etl_loader_next(TnEtlLoader *self);
