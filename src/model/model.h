/* What a reader tells about one process, in the order that it happened. The model follows each
 * object through collections and writes totals to the store, so its memory follows the live heap.
 * One thread at a time may call. Ids passed in must be ones that it gave out. Text may be any
 * bytes: what is not UTF-8 is replaced. */
#pragma once

#include "store/store-writer.h"
#include "store/vocabulary.h"

typedef struct TnModel TnModel;

/* Readers get theirs from tn_source_add_process. `pid` may be TN_UNKNOWN. */
TnModel *tn_model_new(TnStoreWriter *store, gint64 pid, const char *name);
/* Writes all that is known so far, and commits it. */
gboolean tn_model_checkpoint(TnModel *self, GError **error);
/* Whether someone is likely to be waiting for one: at the start, and after a snapshot. */
gboolean tn_model_wants_checkpoint(TnModel *self);
gboolean tn_model_finish(TnModel *self, GError **error);
void tn_model_free(TnModel *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnModel, tn_model_free)

/* For code that keeps tables of its own. */
TnStoreWriter *tn_model_get_store(TnModel *self);
guint tn_model_get_process(TnModel *self);

/* The process */

void tn_model_set_name(TnModel *self, const char *name);
void tn_model_declare(TnModel *self, TnContents contents);
/* The summary shows "command", "runtime" and "source"; SQL shows them all. */
void tn_model_set_property(TnModel *self, const char *key, const char *value);
/* Marks the recording incomplete, with a sentence that every view shows. The first 20 are kept. */
void tn_model_note_loss(TnModel *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Names */

/* Always a new id. `module` may be NULL. */
TnTypeId tn_model_add_type(TnModel *self, const char *name, const char *module, TnTypeFlags flags);
/* For sources that name a type after using it. */
void tn_model_rename_type(TnModel *self, TnTypeId type, const char *name, const char *module,
                          TnTypeFlags flags);
/* These give the same id for the same arguments. Only `method` may not be NULL. */
TnFunctionId tn_model_intern_function(TnModel *self, const char *class_name, const char *method,
                                      const char *signature, const char *module);
TnStackId tn_model_intern_stack(TnModel *self, TnStackId caller, TnFunctionId function);
TnSiteId tn_model_intern_site(TnModel *self, TnTypeId type, guint64 size_bytes, TnStackId stack);
TnThreadId tn_model_intern_thread(TnModel *self, guint64 os_id);
void tn_model_name_thread(TnModel *self, TnThreadId thread, const char *name);
TnSite tn_model_get_site(TnModel *self, TnSiteId site);
/* `function` may run without a frame: inlined into `host` or, if that is 0, after a tail call. */
void tn_model_note_hidden_frame(TnModel *self, TnFunctionId function, TnFunctionId host);

/* Time */

/* Nanoseconds since recording began; it holds for the calls after it. An earlier time is ignored.
 */
void tn_model_set_time(TnModel *self, gint64 time_ns);
void tn_model_add_mark(TnModel *self, const char *text);
/* While it is paused, allocations go unseen. Adds a mark. */
void tn_model_set_paused(TnModel *self, gboolean paused, const char *mark);

/* Objects */

/* Frees whatever the object overlaps. Fastest when each follows the one before in memory. */
void tn_model_allocate(TnModel *self, TnThreadId thread, TnSiteId site, guint64 address);
/* Counts an allocation that is not followed. */
void tn_model_allocate_unfollowed(TnModel *self, TnThreadId thread, TnSiteId site);
/* Counts the followed object that starts at `address`, where it lay before any open collection. */
void tn_model_finalize(TnModel *self, guint64 address, gboolean critical);
/* Frees the objects that start in [start, end). */
void tn_model_free_range(TnModel *self, guint64 start, guint64 end);

/* Collections. Following objects and keeping statistics are apart: a source may give either. */

/* The heap's ranges, in any order; they hold until the next call. An object's generation is that
 * of the range that has its address reserved, or else follows from its age. */
void tn_model_set_heap_ranges(TnModel *self, const TnHeapRange *ranges, gsize n_ranges);
/* Opens a collection of the ranges last set. Collections nest. */
void tn_model_begin_collection(TnModel *self, int generation);
/* A run that survives the innermost collection; `old_address` is from before any move. */
void tn_model_add_survivors(TnModel *self, guint64 old_address, guint64 new_address,
                            guint64 length_bytes);

typedef enum {
  TN_SWEEP_CONDEMNED, /* in the collected ranges; objects in no range are frozen, and stay */
  TN_SWEEP_UNSPARED,  /* everywhere but in the used part of the older ranges */
  TN_SWEEP_NOTHING,   /* only move */
} TnSweep;

/* Applies the moves all at once, frees what was not reported, and closes the innermost collection.
 * Call it before any later allocation, and before a snapshot of the new addresses. */
void tn_model_end_collection(TnModel *self, TnSweep kind);

/* Every gint64 is TN_UNKNOWN. */
TnCollection tn_collection_unknown(void);
/* At any time, in any order. */
void tn_model_add_collection(TnModel *self, const TnCollection *collection);

/* Other facts */

void tn_model_create_handle(TnModel *self, TnThreadId thread, TnStackId stack, guint64 handle);
void tn_model_destroy_handle(TnModel *self, TnThreadId thread, TnStackId stack, guint64 handle);
/* A sampled allocation, compilation, assembly load, call or CPU sample: see TnFactKind. */
void tn_model_add_fact(TnModel *self, TnFactKind kind, TnThreadId thread, TnSiteId site,
                       guint64 count, guint64 amount);

/* The census of a snapshot: which objects there are, and who allocated them. Readers use
 * heap/snapshot-builder.h, which calls these. */

/* From now on, follow a snapshot's objects even if their allocation was not seen, so that a later
 * snapshot can tell old from new. They count in no allocation figure. */
void tn_model_adopt_snapshot_objects(TnModel *self);
/* Returns the snapshot's number. */
guint tn_model_begin_census(TnModel *self);
/* Appends to tn_table_objects. */
void tn_model_count_object(TnModel *self, guint64 address, TnTypeId type, guint64 size_bytes);
/* Lists the snapshot. */
void tn_model_end_census(TnModel *self, gint64 pause_ns, gboolean complete);
