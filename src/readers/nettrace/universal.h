/* The events with which `dotnet-trace collect-linux` describes processes, code and CPU samples. */
#pragma once

#include "readers/trace/trace.h"

void tn_universal_skim(TnTrace *trace, const TnTraceEvent *event);
gboolean tn_universal_is_system(const TnTraceKind *kind);
gboolean tn_universal_is_sample(const TnTraceKind *kind);
