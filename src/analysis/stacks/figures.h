/* The columns of figures that a profile gives to a tree's nodes, to functions, or to calls. */
#pragma once

#include "analysis/stacks/profile.h"

typedef enum {
  TN_SCOPE_INCLUSIVE, /* at a node or below it */
  TN_SCOPE_EXCLUSIVE, /* at the node, or its leaves */
  TN_SCOPE_CALLEES,   /* at the functions that it calls directly */
} TnScope;

typedef struct {
  guint layer;
  TnScope scope;
  guint less_layer; /* a part of it to take away; 0 if none */
} TnFigure;

#define TN_MAX_FIGURES 24
/* A comparison has three cells for each figure: old, new and the difference. */
#define TN_MAX_FIGURE_CELLS (3 * TN_MAX_FIGURES)

typedef struct {
  const TnProfile *profile;
  TnFigure items[TN_MAX_FIGURES];
  guint n_items;
  guint n_cells;
  guint weight_cell; /* that of the main figure, or of its difference */
  /* By figure and then group, once added up. */
  guint64 *sums[TN_MAX_FIGURES], *old_sums[TN_MAX_FIGURES];
} TnFigures;

typedef enum {
  TN_FIGURES_BY_INCLUSIVE, /* the main figure */
  TN_FIGURES_BY_EXCLUSIVE,
  TN_FIGURES_BRIEF,     /* by exclusive, and leaves people room for something else */
  TN_FIGURES_TOP_DOWN,  /* by inclusive, and shows people what was compiled and loaded */
  TN_FIGURES_BOTTOM_UP, /* of an inverted tree, in which only totals mean anything */
} TnFiguresStyle;

/* Appends a TnColumn to `columns` for each cell. */
void tn_figures_init(TnFigures *self, const TnProfile *profile, TnFiguresStyle style,
                     GArray *columns);
void tn_figures_clear(TnFigures *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnFigures, tn_figures_clear)

void tn_figures_fill_node(const TnFigures *self, guint32 node, TnCell *cells);
/* Adds the figures of a node to cells that stand for several, and start zeroed. */
void tn_figures_add_node(const TnFigures *self, guint32 node, TnCell *cells);

/* `groups` is as in tn_path_tree_sum_totals. */
void tn_figures_sum(TnFigures *self, const guint32 *groups, guint32 n_groups);
void tn_figures_fill_group(const TnFigures *self, guint32 group, TnCell *cells);
/* The exclusive side of the main figure, or of its difference. */
gint64 tn_figures_get_own_weight(const TnFigures *self, guint32 group);

/* For a comparison: a note with the main figure's old and new total. The figures must follow
 * the table's first column. */
void tn_figures_note_total_change(const TnFigures *self, TnTable *table);
