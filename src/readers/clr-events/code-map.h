/* Which method's code lay at an address of one process, and when. Names may be given in any order
 * but must come before they are asked for, so files are skimmed for them first. */
#pragma once

#include "readers/clr-events/decoder.h"

typedef struct TnCodeMap TnCodeMap;

TnCodeMap *tn_code_map_new(void);
void tn_code_map_free(TnCodeMap *self);
/* Set it before asking for anything. */
void tn_code_map_set_model(TnCodeMap *self, TnModel *model);
/* Where else to look, such as the kernel's images. */
void tn_code_map_set_fallback(TnCodeMap *self, TnCodeMap *fallback);

/* Whether an event of the runtime's provider, or of its rundown, names code or a module. */
gboolean tn_code_map_wants(gboolean rundown, guint id);
void tn_code_map_feed(TnCodeMap *self, gboolean rundown, const TnClrEvent *event);
/* Native code. Without a symbol, its frames are named after its file. */
void tn_code_map_add_image(TnCodeMap *self, guint64 start, guint64 size, const char *path);
void tn_code_map_add_symbol(TnCodeMap *self, guint64 start, guint64 size, const char *name);

/* `addresses` are packed and innermost first. All but the first are return addresses. */
TnStackId tn_code_map_intern_stack(TnCodeMap *self, TnStackId caller, const guint8 *addresses,
                                   gsize n_addresses, guint pointer_size, gint64 time_ns);

/* These take the runtime's ids, and give NULL if the name is unknown. */
const char *tn_code_map_get_module(TnCodeMap *self, guint64 module_id);
char *tn_code_map_dup_method_name(TnCodeMap *self, guint64 method_id);
/* The module with a program's entry point, as far as the order of loading tells; or NULL. */
const char *tn_code_map_get_program(TnCodeMap *self);

/* If frames were left as addresses for want of a rundown, notes that and `remedy` on the model. */
void tn_code_map_note_missing_names(TnCodeMap *self, const char *remedy);

/* For a caller that knows the runtime's ids through `map`, which must outlive the decoder. With
 * it, compilations and assembly loads are counted too. */
void tn_clr_decoder_set_code_map(TnClrDecoder *self, TnCodeMap *map);
