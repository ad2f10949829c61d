#include <glib/gi18n.h>

#include "analysis/facts.h"

#define OBJECTS "objects", N_("Objects"), TRUE, TRUE
#define HANDLES "handles", N_("Handles"), FALSE, FALSE, TN_CONTENTS_HANDLES

static const TnMeasureInfo measures[TN_N_MEASURES] = {
    [TN_MEASURE_ALLOCATED] = {"allocated", N_("Allocated"), OBJECTS, TN_CONTENTS_ANY_ALLOCATIONS},
    [TN_MEASURE_LIVE] = {"live", N_("Still Alive"), OBJECTS, TN_CONTENTS_ALLOCATIONS},
    [TN_MEASURE_SNAPSHOT] = {"snapshot", N_("In the Snapshot"), OBJECTS, TN_CONTENTS_SNAPSHOTS},
    [TN_MEASURE_RELOCATED] = {"relocated", N_("Relocated"), OBJECTS, TN_CONTENTS_ALLOCATIONS},
    [TN_MEASURE_FINALIZED] = {"finalized", N_("Finalized"), OBJECTS, TN_CONTENTS_FINALIZATION},
    [TN_MEASURE_CRITICAL_FINALIZED] = {"critical-finalized", N_("Critically Finalized"), OBJECTS,
                                       TN_CONTENTS_FINALIZATION},
    [TN_MEASURE_HANDLES] = {"handles", N_("Handles Created"), HANDLES},
    [TN_MEASURE_SURVIVING_HANDLES] = {"surviving-handles", N_("Handles Surviving"), HANDLES},
    [TN_MEASURE_DESTROYED_HANDLES] = {"destroyed-handles", N_("Handles Destroyed"), HANDLES},
    [TN_MEASURE_COMPILED] = {"compiled", N_("Compiled Code"), "methods", N_("Methods"), TRUE, FALSE,
                             TN_CONTENTS_COMPILATIONS},
    [TN_MEASURE_ASSEMBLIES] = {"assemblies", N_("Assemblies Loaded"), "assemblies",
                               N_("Assemblies"), FALSE, FALSE, TN_CONTENTS_ASSEMBLIES},
    [TN_MEASURE_CALLS] = {"calls", N_("Calls"), "calls", N_("Calls"), FALSE, FALSE,
                          TN_CONTENTS_CALLS},
    [TN_MEASURE_CPU_SAMPLES] = {"samples", N_("CPU Samples"), "samples", N_("Samples"), FALSE,
                                FALSE, TN_CONTENTS_CPU_SAMPLES},
    [TN_MEASURE_BLOCKED] = {"blocked", N_("Blocked Time"), "waits", N_("Waits"), FALSE, FALSE,
                            TN_CONTENTS_BLOCKED_TIMES},
};

const TnMeasureInfo *tn_measure_get_info(TnMeasure measure) {
  return &measures[measure];
}
