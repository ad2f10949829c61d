/* Logs from before runtime 2.0 do not say what a collection freed. Their addresses are grouped
 * into regions; when allocation resumes inside one that was compacted, the rest of it is free. */
#pragma once

#include "model/model.h"

typedef struct TnLogRegions TnLogRegions;

TnLogRegions *tn_log_regions_new(TnModel *model);
void tn_log_regions_free(TnLogRegions *self);

/* Call before the model hears of the allocation. */
void tn_log_regions_note_allocation(TnLogRegions *self, guint64 address, guint64 size_bytes);
void tn_log_regions_note_survivors(TnLogRegions *self, guint64 old_address, guint64 new_address,
                                   guint64 length_bytes);
void tn_log_regions_note_collection(TnLogRegions *self);
