/* Limits that a build holds a recording to. */
#pragma once

#include "analysis/facts.h"

typedef enum {
  TN_BUDGET_ALLOCATED,
  TN_BUDGET_OBJECTS,
  TN_BUDGET_LIVE,
  TN_BUDGET_GROWTH,
  TN_BUDGET_COLLECTIONS,
  TN_BUDGET_PAUSE,
  TN_BUDGET_TOTAL_PAUSE,
  TN_N_BUDGET_KINDS
} TnBudgetKind;

typedef struct {
  TnBudgetKind kind;
  char *scope; /* as typed, or NULL */
  TnFacet scope_facet;
  gboolean relative; /* to the baseline's figure */
  gint64 amount;
  double percent; /* of the baseline's figure, in place of `amount`; or negative */
} TnBudget;

/* `text` is [type:PATTERN=|method:PATTERN=|gen:N=]LIMIT, and a LIMIT such as 5MB, +5MB or +10%. */
gboolean tn_budget_parse(TnBudget *self, TnBudgetKind kind, const char *text, GError **error);
void tn_budget_clear(TnBudget *self);

/* The query's selection, narrowed to the budget's scope. */
TnSelection *tn_budget_dup_selection(const TnBudget *self, const TnQuery *query, GError **error);

/* What a budget on objects counts, and what the snapshot before the selected one held. */
TnWeights *tn_budget_weigh(const TnBudget *self, const TnQuery *query, GError **error);
TnWeights *tn_budget_weigh_before(const TnQuery *query, GError **error);

/* These take the query of the budget's scope. The first gives a sentence if the recording lacks
 * something that the budget counts, and otherwise NULL. */
char *tn_budget_explain_gaps(const TnBudget *self, const TnQuery *query);
/* The same for any reason why the true figure may be more than `room` above the measured one. */
gboolean tn_budget_find_doubt(const TnBudget *self, const TnQuery *query, guint64 room,
                              gboolean type_may_be_absent, char **out_doubt, GError **error);

/* A row for each budget, with a boolean "over", which is unknown if there is a "doubt".
 * `baseline_query` may be NULL. */
TnTable *tn_budgets_new_table(const TnQuery *query, const TnQuery *baseline_query,
                              const TnBudget *budgets, guint n_budgets, GError **error);

/* For a budget on objects: the call sites that grew most or, with nothing to compare, that weigh
 * most. */
TnTable *tn_budget_new_culprits_table(const TnBudget *self, const TnQuery *query,
                                      const TnQuery *baseline_query, GError **error);

/* "Allocated bytes, type:Shop.Cart". */
char *tn_budget_dup_title(const TnBudget *self);
