/* What a row of a tree, or a node of a graph, stands for. */
#pragma once

#include "analysis/table.h"

typedef enum {
  TN_LABEL_OTHER, /* shown as it is written */
  TN_LABEL_FUNCTION,
  TN_LABEL_TYPE,
  TN_LABEL_CLASS,
  TN_LABEL_MODULE,
  TN_LABEL_THREAD,
} TnLabelKind;

/* Only `name` is required. */
typedef struct {
  TnLabelKind kind;
  const char *name;
  const char *module;
  const char *detail; /* a signature, say */
  gboolean is_leaf;   /* ends its paths, whose weight also counts as that of the step before */
  /* What choosing it selects: `pattern` of a type or function, or `value` of a thread or object. */
  TnFacet facet;
  const char *pattern;
  gint64 value;
} TnLabel;

const char *tn_label_kind_get_name(TnLabelKind kind);
/* Without namespaces; a function also without type parameters. */
char *tn_label_shorten(TnLabelKind kind, const char *name);
/* Where the method starts in "Class.Method". */
const char *tn_label_find_method(const char *name);
void tn_label_select(const TnLabel *self, TnSelection *link);
/* Whether a function, or a module, comes with .NET. Either may be NULL. */
gboolean tn_is_framework(const char *name, const char *module);

/* Hidden columns that make a table's rows select their labels. */
enum { TN_LINK_FUNCTION, TN_LINK_TYPE, TN_LINK_THREAD, TN_LINK_OBJECT, TN_N_LINK_COLUMNS };
extern const TnColumn tn_link_columns[TN_N_LINK_COLUMNS];
void tn_label_fill_link_cells(const TnLabel *self, TnCell *cells);
