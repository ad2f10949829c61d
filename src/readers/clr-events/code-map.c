#include "readers/clr-events/code-map.h"

#include <glib/gi18n.h>

#include "base/order.h"
#include "readers/clr-events/event-ids.h"
#include "readers/clr-events/type-names.h"
#include "util/input-limits.h"
#include "util/payload-text.h"

#define CACHE_SIZE 4096
/* Addresses are used again once code is unloaded; so many earlier bodies are searched. */
#define MAX_OVERLAPS 16

enum {
  RUNDOWN_METHOD_START = 143,
  RUNDOWN_METHOD_END,
  RUNDOWN_MODULE_START = 153,
  RUNDOWN_MODULE_END
};

typedef struct {
  guint64 start, size;
  gint64 time_ns; /* when it was loaded if `is_load`, and otherwise a time when it was there */
  gboolean is_load;
  guint64 method_id, module_id;
  const char *class_name, *name, *signature;
  TnFunctionId function;
} Code;

typedef struct {
  guint64 address;
  guint revision;
  TnFunctionId function;
  gboolean is_image;
} Answer;

struct TnCodeMap {
  TnModel *model;
  TnCodeMap *fallback;
  GTree *methods, *images; /* of Code, by start and time */
  GHashTable *methods_by_id, *modules;
  GStringChunk *texts;
  const char *program;
  Answer *cache;
  guint revision;
  gboolean has_rundown, left_addresses;
};

static int compare_code(gconstpointer a, gconstpointer b, gpointer data) {
  const Code *first = a, *second = b;
  if (first->start != second->start)
    return TN_COMPARE(first->start, second->start);
  return TN_COMPARE(first->time_ns, second->time_ns);
}

TnCodeMap *tn_code_map_new(void) {
  TnCodeMap *self = g_new0(TnCodeMap, 1);
  self->methods = g_tree_new_full(compare_code, NULL, g_free, NULL);
  self->images = g_tree_new_full(compare_code, NULL, g_free, NULL);
  self->methods_by_id = g_hash_table_new(tn_hash_number, g_int64_equal);
  self->modules = g_hash_table_new_full(tn_hash_number, g_int64_equal, g_free, g_free);
  self->texts = g_string_chunk_new(4096);
  self->revision = 1;
  return self;
}

void tn_code_map_free(TnCodeMap *self) {
  g_hash_table_unref(self->methods_by_id);
  g_hash_table_unref(self->modules);
  g_tree_unref(self->methods);
  g_tree_unref(self->images);
  g_string_chunk_free(self->texts);
  g_free(self->cache);
  g_free(self);
}

void tn_code_map_set_model(TnCodeMap *self, TnModel *model) {
  self->model = model;
}

void tn_code_map_set_fallback(TnCodeMap *self, TnCodeMap *fallback) {
  self->fallback = fallback;
}

static GTreeNode *find_last_at_or_before(GTree *tree, guint64 address) {
  GTreeNode *after = g_tree_upper_bound(tree, &(Code){address, .time_ns = G_MAXINT64});
  return after != NULL ? g_tree_node_previous(after) : g_tree_node_last(tree);
}

static Code *insert(TnCodeMap *self, GTree *tree, const Code *code) {
  if (g_tree_lookup_node(tree, code) != NULL)
    return NULL;
  Code *copy = g_memdup2(code, sizeof *code);
  g_tree_insert(tree, copy, copy);
  self->revision++;
  return copy;
}

static const char *keep_text(TnCodeMap *self, TnPayload *payload) {
  g_autofree char *text = tn_payload_dup_utf16(payload);
  return g_string_chunk_insert_const(self->texts, text);
}

static void add_method(TnCodeMap *self, const TnClrEvent *event, gboolean is_load) {
  TnPayload payload = tn_payload_over(event->payload, event->size);
  Code code = {.time_ns = event->time_ns, .is_load = is_load};
  code.method_id = tn_payload_u64(&payload);
  code.module_id = tn_payload_u64(&payload);
  code.start = tn_payload_u64(&payload);
  code.size = tn_payload_u32(&payload);
  tn_payload_skip(&payload, 8);
  code.class_name = keep_text(self, &payload);
  code.name = keep_text(self, &payload);
  code.signature = keep_text(self, &payload);

  GTreeNode *node = find_last_at_or_before(self->methods, code.start);
  const Code *known = node != NULL ? g_tree_node_key(node) : NULL;
  if (payload.overrun || (known != NULL && known->start == code.start &&
                          known->method_id == code.method_id && known->name == code.name))
    return;
  Code *added = insert(self, self->methods, &code);
  if (added != NULL)
    g_hash_table_replace(self->methods_by_id, &added->method_id, added);
}

static void add_module(TnCodeMap *self, const TnClrEvent *event) {
  TnPayload payload = tn_payload_over(event->payload, event->size);
  guint64 id = tn_payload_u64(&payload);
  tn_payload_skip(&payload, 16);
  g_autofree char *path = tn_payload_dup_utf16(&payload);
  if (payload.overrun)
    return;
  char *name = tn_module_name_from_path(path);
  if (self->program == NULL && !g_str_has_prefix(name, "System.") && !g_str_equal(name, "mscorlib"))
    self->program = g_string_chunk_insert(self->texts, name);
  g_hash_table_replace(self->modules, g_memdup2(&id, sizeof id), name);
}

static gboolean names_method(gboolean rundown, guint id) {
  return rundown ? id == RUNDOWN_METHOD_START || id == RUNDOWN_METHOD_END
                 : id == TN_CLR_METHOD_LOAD || id == TN_CLR_METHOD_UNLOAD ||
                       id == TN_CLR_METHOD_DC_START || id == TN_CLR_METHOD_DC_END;
}

static gboolean names_module(gboolean rundown, guint id) {
  return rundown ? id == RUNDOWN_MODULE_START || id == RUNDOWN_MODULE_END
                 : id == TN_CLR_MODULE_LOAD || id == TN_CLR_MODULE_UNLOAD ||
                       id == TN_CLR_MODULE_DC_START || id == TN_CLR_MODULE_DC_END;
}

gboolean tn_code_map_wants(gboolean rundown, guint id) {
  return names_method(rundown, id) || names_module(rundown, id);
}

void tn_code_map_feed(TnCodeMap *self, gboolean rundown, const TnClrEvent *event) {
  if (names_method(rundown, event->id)) {
    add_method(self, event, !rundown && event->id == TN_CLR_METHOD_LOAD);
    self->has_rundown |= rundown || event->id != TN_CLR_METHOD_LOAD;
  } else if (names_module(rundown, event->id)) {
    add_module(self, event);
  }
}

void tn_code_map_add_image(TnCodeMap *self, guint64 start, guint64 size, const char *path) {
  g_autofree char *name = tn_module_name_from_path(path);
  insert(self, self->images,
         &(Code){start, size, .name = g_string_chunk_insert_const(self->texts, name)});
}

void tn_code_map_add_symbol(TnCodeMap *self, guint64 start, guint64 size, const char *name) {
  insert(self, self->methods,
         &(Code){start, size, .name = g_string_chunk_insert_const(self->texts, name)});
  self->has_rundown = TRUE;
}

const char *tn_code_map_get_module(TnCodeMap *self, guint64 module_id) {
  return g_hash_table_lookup(self->modules, &module_id);
}

const char *tn_code_map_get_program(TnCodeMap *self) {
  return self->program;
}

char *tn_code_map_dup_method_name(TnCodeMap *self, guint64 method_id) {
  const Code *code = g_hash_table_lookup(self->methods_by_id, &method_id);
  if (code == NULL)
    return NULL;
  g_autofree char *class_name = tn_clr_name_to_csharp(code->class_name);
  return g_strconcat(class_name, ".", code->name, NULL);
}

/* The body loaded last before the time, or else the first seen after it. */
static gboolean is_better(const Code *code, const Code *best, gint64 time_ns) {
  gboolean loaded = code->is_load && code->time_ns <= time_ns;
  if (loaded != (best->is_load && best->time_ns <= time_ns))
    return loaded;
  if (loaded || (code->time_ns >= time_ns) != (best->time_ns >= time_ns))
    return code->time_ns > best->time_ns;
  return code->time_ns < best->time_ns;
}

static Code *find_code(GTree *tree, guint64 address, gint64 time_ns, gboolean *out_ambiguous) {
  Code *best = NULL;
  GTreeNode *node = find_last_at_or_before(tree, address);
  for (guint i = 0; node != NULL && i < MAX_OVERLAPS; i++, node = g_tree_node_previous(node)) {
    Code *code = g_tree_node_key(node);
    if (address - code->start >= code->size)
      continue;
    *out_ambiguous |= best != NULL;
    if (best == NULL || is_better(code, best, time_ns))
      best = code;
  }
  return best;
}

static TnFunctionId intern_method(TnCodeMap *self, Code *code) {
  if (code->function == 0) {
    g_autofree char *class_name =
        code->class_name != NULL ? tn_clr_name_to_csharp(code->class_name) : NULL;
    code->function = tn_model_intern_function(self->model, class_name, code->name, code->signature,
                                              tn_code_map_get_module(self, code->module_id));
  }
  return code->function;
}

static Answer look_up(TnCodeMap *self, guint64 address, gint64 time_ns) {
  gboolean ambiguous = FALSE;
  Code *code = find_code(self->methods, address, time_ns, &ambiguous);
  if (code != NULL)
    return (Answer){address, ambiguous ? 0 : self->revision, intern_method(self, code)};

  code = find_code(self->images, address, time_ns, &ambiguous);
  if (code == NULL && self->fallback != NULL)
    code = find_code(self->fallback->images, address, time_ns, &ambiguous);
  g_autofree char *name = code != NULL ? g_strdup_printf("[%s]", code->name)
                                       : g_strdup_printf("0x%" G_GINT64_MODIFIER "x", address);
  self->left_addresses |= code == NULL;
  return (Answer){
      address, self->revision,
      tn_model_intern_function(self->model, NULL, name, NULL, code != NULL ? code->name : NULL),
      code != NULL};
}

TnStackId tn_code_map_intern_stack(TnCodeMap *self, TnStackId caller, const guint8 *addresses,
                                   gsize n_addresses, guint pointer_size, gint64 time_ns) {
  if (self->cache == NULL)
    self->cache = g_new0(Answer, CACHE_SIZE);
  TnFunctionId previous = 0;
  for (gsize i = n_addresses; i-- > 0;) {
    guint64 address = tn_load_uint(addresses + i * pointer_size, pointer_size);
    if (address == 0)
      continue;
    address -= i > 0; /* a call may be its method's last instruction */
    Answer *answer = &self->cache[(address * 0x9e3779b97f4a7c15 >> 40) % CACHE_SIZE];
    if (answer->address != address || answer->revision != self->revision)
      *answer = look_up(self, address, time_ns);
    if (!answer->is_image || answer->function != previous)
      caller = tn_model_intern_stack(self->model, caller, answer->function);
    previous = answer->function;
  }
  return caller;
}

void tn_code_map_note_missing_names(TnCodeMap *self, const char *remedy) {
  if (self->left_addresses && !self->has_rundown)
    tn_model_note_loss(self->model,
                       _("The trace has no rundown, so some methods appear as addresses. %s"),
                       remedy);
}
