/* The names and fields of an ETL file's events, from wherever the file describes them: the
 * manifests that an EventSource logs, the metadata that merging adds, and TraceLogging's own. */
#pragma once

#include "readers/etl/records.h"
#include "readers/trace/event-kinds.h"

typedef struct TnEtlSchemas TnEtlSchemas;

TnEtlSchemas *tn_etl_schemas_new(TnEventKinds *kinds);
void tn_etl_schemas_free(TnEtlSchemas *self);

/* Which of the runtime's providers wrote a record, if any. */
TnProvider tn_etl_get_provider(const TnEtlRecord *record);

void tn_etl_schemas_skim(TnEtlSchemas *self, const TnEtlRecord *record);
/* Before skimming is over, ask only about the runtime's events. */
const TnTraceKind *tn_etl_schemas_get_kind(TnEtlSchemas *self, const TnEtlRecord *record);
