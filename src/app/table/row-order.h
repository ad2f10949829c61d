/* Which rows of a table are shown, and in what order: sorted, searched and, for a tree, folded.
 * Made on a worker, then used by the main thread. */
#pragma once

#include "analysis/table.h"

typedef struct {
  TnTable *table;
  GArray *shown;     /* of row numbers */
  guint *depths;     /* by row */
  guint n_matches;   /* rows that hold the searched text */
  int weight_column; /* -1 if there is none */
  double max_weight;
  int hot_column; /* "hot_path", whose rows start open and are bold; -1 if there is none */
  /* The children of a row are children[starts[row + 1]] up to children[starts[row + 2]]. Roots
   * come first. */
  guint *children;
  guint *starts;
  guint8 *expanded; /* by row */
} TnRowOrder;

typedef struct {
  int column; /* -1 keeps the table's own order */
  gboolean descending;
  char *find; /* or NULL; a tree keeps the rows above those found */
} TnRowSort;

/* Leaves the rows unsorted once cancelled. */
TnRowOrder *tn_row_order_new(TnTable *table, const TnRowSort *sort, GCancellable *cancellable);
TnRowOrder *tn_row_order_ref(TnRowOrder *self);
void tn_row_order_unref(TnRowOrder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnRowOrder, tn_row_order_unref)

gboolean tn_row_order_has_children(const TnRowOrder *self, guint row);
gboolean tn_row_order_is_hot(const TnRowOrder *self, guint row);
/* From -1 to 1, against the heaviest row; 0 if unknown. */
double tn_row_order_get_weight(const TnRowOrder *self, guint row);
/* Opens or closes the row shown at `position`. Returns how many rows came or went after it. */
guint tn_row_order_toggle(TnRowOrder *self, guint position);
