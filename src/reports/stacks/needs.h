#pragma once

#include "reports/report.h"

/* What a view of stacks can show, and what a comparison can. */
#define TN_CONTENTS_TO_COMPARE                                                                     \
  (TN_CONTENTS_ANY_ALLOCATIONS | TN_CONTENTS_CALLS | TN_CONTENTS_CPU_SAMPLES)
#define TN_CONTENTS_WITH_STACKS                                                                    \
  (TN_CONTENTS_TO_COMPARE | TN_CONTENTS_HANDLES | TN_CONTENTS_COMPILATIONS | TN_CONTENTS_ASSEMBLIES)

#define TN_REPORT_BY_CALLS (TN_REPORT_BY_MEASURE | TN_REPORT_TIME_FIRST)
