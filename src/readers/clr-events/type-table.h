/* The types that events speak of, by the runtime's id or by name. */
#pragma once

#include "base/payload.h"
#include "readers/clr-events/code-map.h"

typedef struct {
  TnModel *model;
  TnCodeMap *code; /* may be NULL, as may `find` */
  TnClrFindType find;
  gpointer find_data;
  GHashTable *by_id, *by_name;
} TnTypeTable;

void tn_type_table_init(TnTypeTable *self, TnModel *model);
void tn_type_table_clear(TnTypeTable *self);

/* Takes the payload of a bulk type event. */
void tn_type_table_describe(TnTypeTable *self, TnPayload *payload);
/* A type that has no name yet is called by its id, until it is described. */
TnTypeId tn_type_table_get(TnTypeTable *self, guint64 type_id);
/* `name` is UTF-16, and `type_id` may be 0. */
TnTypeId tn_type_table_get_named(TnTypeTable *self, guint64 type_id, TnPayload name);
