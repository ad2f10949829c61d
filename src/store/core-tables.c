#include "store/core-tables.h"

#define FACT_COLUMNS "site thread +tick +end_tick generation count amount"
#define TOTAL_COLUMNS "+site count amount"

const TnBulkTable tn_table_frames = {"frames", "+id +parent function"};
const TnBulkTable tn_table_sites = {"sites", "+id type +stack size_bytes"};
const TnBulkTable tn_table_ticks = {"ticks", "+id +time_ns +allocated_bytes +heap_bytes"};
const TnBulkTable tn_table_objects = {"objects", "+address site thread +tick generation"};
const TnBulkTable tn_table_heap_ranges = {"heap_ranges",
                                          "+tick +address used_bytes reserved_bytes generation"};
const TnBulkTable tn_table_address_samples = {
    "address_samples", "+address site thread +tick +since_tick +end_tick generation stride"};
const TnBulkTable tn_table_pauses = {"pauses", "+tick paused"};
const TnBulkTable tn_table_hidden_frames = {"hidden_frames", "function +host"};

const TnBulkTable tn_total_tables[TN_N_FACT_KINDS] = {
    [TN_FACT_ALLOCATION] = {"allocation_totals", TOTAL_COLUMNS},
    [TN_FACT_CALL] = {"call_totals", TOTAL_COLUMNS},
    [TN_FACT_BLOCKED] = {"blocked_totals", TOTAL_COLUMNS},
};

const TnBulkTable tn_fact_tables[TN_N_FACT_KINDS] = {
    [TN_FACT_ALLOCATION] = {"allocations", FACT_COLUMNS},
    [TN_FACT_SAMPLED_ALLOCATION] = {"sampled_allocations", FACT_COLUMNS},
    [TN_FACT_RELOCATION] = {"relocations", FACT_COLUMNS},
    [TN_FACT_FINALIZATION] = {"finalizations", FACT_COLUMNS},
    [TN_FACT_CRITICAL_FINALIZATION] = {"critical_finalizations", FACT_COLUMNS},
    [TN_FACT_RESIDENT] = {"residents", FACT_COLUMNS},
    [TN_FACT_HANDLE] = {"handles", FACT_COLUMNS},
    [TN_FACT_HANDLE_FREE] = {"handle_frees", FACT_COLUMNS},
    [TN_FACT_COMPILATION] = {"compilations", FACT_COLUMNS},
    [TN_FACT_ASSEMBLY_LOAD] = {"assembly_loads", FACT_COLUMNS},
    [TN_FACT_CALL] = {"calls", FACT_COLUMNS},
    [TN_FACT_CPU_SAMPLE] = {"cpu_samples", FACT_COLUMNS},
    [TN_FACT_BLOCKED] = {"blocked_times", FACT_COLUMNS},
};

TnHeapRange tn_block_get_heap_range(const TnBulkBlock *block, guint row) {
  const guint64 max_address = (guint64)1 << 60, max_bytes = (guint64)1 << 42;
  const guint64 *const *columns = block->columns;
  return (TnHeapRange){MIN(columns[TN_RANGES_ADDRESS][row], max_address),
                       MIN(columns[TN_RANGES_USED][row], max_bytes),
                       MIN(columns[TN_RANGES_RESERVED][row], max_bytes),
                       MIN(columns[TN_RANGES_GENERATION][row], TN_GENERATION_UNKNOWN)};
}
