#include "store/event-tables.h"

const TnBulkTable tn_table_thread_spans = {"thread_spans",
                                           "kind thread +end_ns duration_ns subject stack"};

#define EIGHT(at) (at)[0], (at)[1], (at)[2], (at)[3], (at)[4], (at)[5], (at)[6], (at)[7]

void tn_collection_details_write(TnStoreWriter *store, guint process,
                                 const gint64 details[TN_N_DETAILS]) {
  G_STATIC_ASSERT(TN_N_DETAILS == 39);
  tn_store_write(store,
                 "INSERT INTO collection_details VALUES (?, ?,?,?,?,?,?,?,?, ?,?,?,?,?,?,?,?,"
                 "?,?,?,?,?,?,?,?, ?,?,?,?,?,?,?,?, ?,?,?,?,?,?,?)",
                 "illlllllllllllllllllllllllllllllllllllll", process, EIGHT(details),
                 EIGHT(details + 8), EIGHT(details + 16), EIGHT(details + 24), details[32],
                 details[33], details[34], details[35], details[36], details[37], details[38]);
}
