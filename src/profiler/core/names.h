/* Names as C# writes them, from the runtime's metadata. Call with the catalog locked: the work
 * space is shared, because callbacks may have little stack left. */
#pragma once

#include "journal/buffer.h"
#include "profiler/core/clr.h"

enum { TN_MAX_TYPE_ARGUMENTS = 32, TN_MAX_TYPE_DEPTH = 24 };

/* What the runtime knows of a class. */
typedef struct {
  uint32_t rank; /* 0 unless it is an array, of which only `element` is known */
  TnClassId element;
  TnModuleId module; /* 0 for pointers and other types without metadata */
  TnToken token;
  TnClassId parent;
  uint32_t argument_count;
  uint32_t omitted_count; /* of further arguments, for which there is no room */
  TnClassId arguments[TN_MAX_TYPE_ARGUMENTS];
} TnClassInfo;

void tn_class_get_info(TnClassId class, TnClassInfo *out);

/* The fields that the class itself declares, static ones too. */
void tn_class_visit_fields(TnClassId class, const TnClassInfo *info,
                           void (*visit)(TnClassId class, TnToken field));

/* System.Collections.Generic.Dictionary<System.String, System.Int32>.Entry[] */
void tn_names_append_class(TnBuffer *out, TnClassId class);
/* Compiled code is shared between instantiations, so generic methods and their classes are named
 * with their parameters: System.Collections.Generic.List<T> and ConvertAll<TOutput>. */
void tn_names_append_method(TnBuffer *class_out, TnBuffer *out, TnModuleId module, TnToken method);
/* Returns the method's module. */
TnModuleId tn_names_append_dynamic_method(TnBuffer *out, TnFunctionId function);
/* Returns the index of the class's type parameter that is the field's type, or else -1. */
int tn_names_append_field(TnBuffer *out, TnModuleId module, TnToken field);
/* Returns the module's flags. */
uint32_t tn_names_append_module(TnBuffer *assembly_out, TnBuffer *path_out, TnModuleId module);

/* The one application domain, once a module has been named. */
uintptr_t tn_names_get_domain(void);

/* Whether a class has a finalizer, and a critical one, as TnJournalFlags. */
TnJournalFlags tn_names_find_finalizer(TnClassId class);
