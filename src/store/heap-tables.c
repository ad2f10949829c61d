#include "store/heap-tables.h"

const TnBulkTable tn_table_references = {"object_references", "+source +target +position"};
const TnBulkTable tn_table_roots = {"roots", "+address kind flags name"};
const TnBulkTable tn_table_dependent_handles = {"dependent_handles", "+key +value"};
const TnBulkTable tn_table_strings = {"strings", "+address hash"};
const TnBulkTable tn_table_arrays = {"arrays", "+address length used"};
