#include "readers/clr-log/log-stacks.h"

#include <glib/gi18n.h>

enum { FLAG_HAS_TYPE = 1, FLAG_BASE_HAS_TYPE = 2, FLAG_SHARED_SHIFT = 2 };

/* A frame in the tree of all stacks. Node 0 is the empty stack. `jump` is an ancestor chosen as in
 * Myers's random-access stack, so that finding a prefix takes logarithmic time. */
typedef struct {
  guint32 parent;
  guint32 jump;
  guint32 depth;
  guint32 function;
  TnStackId resolved;
} Node;

static Node *get_node(TnLogStacks *self, guint32 node) {
  return &g_array_index(self->nodes, Node, node);
}

void tn_log_stacks_init(TnLogStacks *self, TnLogDamage *damage, TnLogNames *names) {
  *self = (TnLogStacks){damage, names, TN_SPARSE_ARRAY_INIT(TnLogStack),
                        TN_SPARSE_ARRAY_INIT(TnSiteId)};
  self->nodes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Node)), 1);
  self->unresolved = g_array_new(FALSE, FALSE, sizeof(guint32));
  *(TnLogStack *)tn_sparse_array_add(&self->stacks, 0) = (TnLogStack){.defined = TRUE};
}

void tn_log_stacks_clear(TnLogStacks *self) {
  tn_sparse_array_clear(&self->stacks);
  tn_sparse_array_clear(&self->followed_sites);
  g_array_unref(self->nodes);
  g_array_unref(self->unresolved);
}

static guint32 add_frames(TnLogStacks *self, guint32 caller, const guint64 *functions,
                          const guint64 *end) {
  for (; functions < end && *functions != TN_LOG_MISSING; functions++) {
    const Node *parent = get_node(self, caller), *jump = get_node(self, parent->jump);
    gboolean even = parent->depth - jump->depth == jump->depth - get_node(self, jump->jump)->depth;
    Node node = {caller, even ? jump->jump : caller, parent->depth + 1,
                 MIN(*functions, G_MAXUINT32)};
    caller = self->nodes->len;
    g_array_append_val(self->nodes, node);
  }
  return caller;
}

static guint32 find_prefix(TnLogStacks *self, guint32 id, guint64 depth) {
  for (const Node *node; (node = get_node(self, id))->depth > depth;)
    id = get_node(self, node->jump)->depth >= depth ? node->jump : node->parent;
  return id;
}

static TnLogStack *find_stack(TnLogStacks *self, guint64 id) {
  TnLogStack *stack = tn_sparse_array_find(&self->stacks, id);
  if (stack != NULL && stack->defined)
    return stack;
  tn_log_damage_report(self->damage, _("it uses a stack that is not defined"));
  return NULL;
}

static gboolean set_type(TnLogStack *stack, const guint64 *values, const guint64 *end) {
  if (end - values < 2 || values[0] > G_MAXUINT32 || values[1] > TN_LOG_MAX_OBJECT_BYTES)
    return FALSE;
  stack->type = values[0];
  stack->size_bytes = values[1];
  return stack->has_type = TRUE;
}

static gboolean read_compressed(TnLogStacks *self, TnLogStack *stack, const guint64 *values,
                                const guint64 *end) {
  guint64 flag = *values++, shared = flag >> FLAG_SHARED_SHIFT;
  if (flag & FLAG_HAS_TYPE) {
    if (!set_type(stack, values, end))
      return FALSE;
    values += 2;
  }
  guint32 prefix = 0;
  if (shared > 0) {
    if (values == end)
      return FALSE;
    const TnLogStack *base = find_stack(self, *values++);
    if (base != NULL)
      prefix =
          find_prefix(self, flag & FLAG_BASE_HAS_TYPE ? base->typed_frames : base->frames, shared);
  }
  stack->frames = stack->typed_frames = add_frames(self, prefix, values, end);
  return TRUE;
}

void tn_log_stacks_define(TnLogStacks *self, const TnLogRecord *record) {
  const guint64 *values = record->values + 1, *end = record->values + record->n_values;
  guint64 id = record->values[0];
  TnLogStack stack = {.defined = TRUE};
  if (record->letter == 's') {
    stack.frames = add_frames(self, 0, values, end);
    if (set_type(&stack, values, end))
      stack.typed_frames = add_frames(self, 0, values + 2, end);
  } else if (!read_compressed(self, &stack, values, end)) {
    tn_log_damage_report_malformed(self->damage);
    return;
  }
  *(TnLogStack *)tn_sparse_array_add(&self->stacks, id) = stack;
  *(TnSiteId *)tn_sparse_array_add(&self->followed_sites, id) = 0;
  self->largest_id = MAX(self->largest_id, id);
}

static TnStackId resolve(TnLogStacks *self, guint32 id) {
  g_array_set_size(self->unresolved, 0);
  for (; id != 0 && get_node(self, id)->resolved == 0; id = get_node(self, id)->parent)
    g_array_append_val(self->unresolved, id);
  TnStackId stack = get_node(self, id)->resolved;
  for (guint i = self->unresolved->len; i-- > 0;) {
    Node *node = get_node(self, g_array_index(self->unresolved, guint32, i));
    TnFunctionId function = tn_log_names_get_function(self->names, node->function);
    stack = node->resolved = tn_model_intern_stack(self->damage->model, stack, function);
  }
  return stack;
}

TnStackId tn_log_stacks_get_frames(TnLogStacks *self, guint64 id) {
  const TnLogStack *stack = id != TN_LOG_MISSING ? find_stack(self, id) : NULL;
  return stack != NULL ? resolve(self, stack->frames) : 0;
}

const TnLogStack *tn_log_stacks_prepare_allocation(TnLogStacks *self, guint64 id) {
  TnLogStack *stack = find_stack(self, id);
  if (stack == NULL || !stack->has_type) {
    tn_log_damage_report(self->damage, _("its stack has no type and size"));
    return NULL;
  }
  TnTypeId type = tn_log_names_get_type(self->names, stack->type);
  stack->allocation_site = tn_model_intern_site(self->damage->model, type, stack->size_bytes,
                                                resolve(self, stack->typed_frames));
  if (stack->size_bytes >= TN_LOG_MIN_FOLLOWED_BYTES)
    *(TnSiteId *)tn_sparse_array_find(&self->followed_sites, id) = stack->allocation_site;
  return stack;
}

const TnLogStack *tn_log_stacks_prepare_call(TnLogStacks *self, guint64 id) {
  TnLogStack *stack = find_stack(self, id);
  if (stack != NULL)
    stack->call_site =
        tn_model_intern_site(self->damage->model, 0, 0, resolve(self, stack->frames));
  return stack;
}
