/* Tables too long for SQLite's rows: unsigned integer columns in compressed blocks. A file lists
 * its bulk tables, and SQL sees each under its name, with `process` and `part` columns first.
 * A column that is mostly zero costs almost nothing, and one that a file lacks reads as zero. */
#pragma once

#include "store/recording.h"
#include "store/store-writer.h"

#define TN_BULK_MAX_COLUMNS 16
#define TN_BULK_BLOCK_ROWS 32768

typedef struct {
  const char *name;
  /* Names with a space between. A leading '+' stores the difference from the row before, which
   * suits addresses and times. */
  const char *columns;
} TnBulkTable;

/* The number of the column, or -1. */
int tn_bulk_table_find_column(const TnBulkTable *self, const char *name);

typedef struct TnBulkWriter TnBulkWriter;

typedef struct {
  guint64 *values;
  gsize stride;
} TnBulkRow;

/* `part` divides a table within a process: by snapshot, say. */
TnBulkWriter *tn_bulk_writer_new(TnStoreWriter *store, guint process, const TnBulkTable *table,
                                 guint part);
/* Its rows last until the process's next checkpoint. */
void tn_bulk_writer_set_provisional(TnBulkWriter *self);
void tn_bulk_writer_append(TnBulkWriter *self, const guint64 *row);
/* The same for hot loops: the caller sets each column, at `values[column * stride]`. */
TnBulkRow tn_bulk_writer_add_row(TnBulkWriter *self);
/* Has another thread encode the rows so far, if they are many, so that a flush need only wait. */
void tn_bulk_writer_begin_flush(TnBulkWriter *self);
void tn_bulk_writer_flush(TnBulkWriter *self);
/* Flushes first. */
void tn_bulk_writer_free(TnBulkWriter *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnBulkWriter, tn_bulk_writer_free)

/* The rows of one block. Values come from a file: check them before they index anything. */
typedef struct {
  guint64 first_row;
  guint n_rows;
  const guint64 *columns[TN_BULK_MAX_COLUMNS];
} TnBulkBlock;

typedef gboolean (*TnBulkVisit)(const TnBulkBlock *block, gpointer data, GError **error);

#define TN_BULK_ALL_COLUMNS G_MAXUINT

/* Visits the blocks in the order written, decoding column i if `column_mask` has bit i. */
gboolean tn_bulk_scan(TnRecording *recording, const TnBulkTable *table, guint part,
                      guint column_mask, TnBulkVisit visit, gpointer data,
                      GCancellable *cancellable, GError **error);

/* The rows whose `tick` is from `start` up to `end`, and that did not end before `min_end`. */
typedef struct {
  TnTick start, end, min_end;
} TnTickRange;

/* The same with all columns, but it may pass over a block that has no row in `range`, and so gives
 * no `first_row`. */
gboolean tn_bulk_scan_range(TnRecording *recording, const TnBulkTable *table, guint part,
                            const TnTickRange *range, TnBulkVisit visit, gpointer data,
                            GCancellable *cancellable, GError **error);

/* Takes a block as it is stored. */
typedef gboolean (*TnStoredBlockVisit)(gint64 n_rows, const guint8 *bytes, gsize length,
                                       gpointer data, GError **error);

/* Visits, in the order written, at least the blocks that have a row in `range`. */
gboolean tn_bulk_fetch(TnRecording *recording, const TnBulkTable *table, guint part,
                       const TnTickRange *range, TnStoredBlockVisit visit, gpointer data,
                       GCancellable *cancellable, GError **error);

#define TN_BULK_MAX_WORKERS 8

typedef struct TnBlockDecoder TnBlockDecoder;

/* Takes an open block (see block.h), and returns FALSE if it is damaged. No two threads are the
 * same `worker` at once. */
typedef gboolean (*TnBlockWork)(TnBlockDecoder *block, guint worker, gpointer data);

/* Shares the same blocks out among the processor's cores, in no set order unless `max_workers`
 * is 1. */
gboolean tn_bulk_share(TnRecording *recording, const TnBulkTable *table, guint part,
                       const TnTickRange *range, guint max_workers, TnBlockWork work, gpointer data,
                       GCancellable *cancellable, GError **error);

/* Fewer rows are read from the file in some 15 ms. */
#define TN_BULK_MIN_ROWS_TO_UNPACK 5000000

/* Makes tn_bulk_share quicker for the tables of facts that have `min_rows`, as far as there is
 * memory to spare. Other threads may use the recording meanwhile. */
void tn_bulk_unpack_facts(TnRecording *recording, guint64 min_rows, GCancellable *cancellable);

/* The table's settled parts in rising order, as an array of guint. */
GArray *tn_bulk_list_parts(TnRecording *recording, const TnBulkTable *table, GError **error);

gboolean tn_bulk_count_rows(TnRecording *recording, const TnBulkTable *table, guint part,
                            guint64 *out_rows, GError **error);

/* Call before keeping something for each row of a table's parts 0 and 1, since a few bytes can
 * unpack to gigabytes. Not for a snapshot's tables: a real heap may be as regular as that. */
gboolean tn_recording_check_length(TnRecording *self, const TnBulkTable *table, GError **error);
