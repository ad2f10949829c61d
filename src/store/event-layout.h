/* The fields of an event's payload. As text, a layout is fields with a space between:
 *
 *   Name:TYPE    Name[4]:TYPE    Name[Count]:TYPE    Name[]:TYPE    Name[Count]:{ A:u8 B:u8 }
 *
 * An array's length is fixed, or an earlier field, or a u16 before it. A payload may end before
 * its layout does, as those of an event's older versions do. Files keep these words. */
#pragma once

#include <glib.h>

#include "base/payload.h"

#define TN_LAYOUT_MAX_DEPTH 8
#define TN_LAYOUT_MAX_FIELDS 256

typedef enum {
  TN_FIELD_UNSIGNED,   /* u8 u16 u32 u64, and uv for a varint */
  TN_FIELD_SIGNED,     /* i8 i16 i32 i64 iv */
  TN_FIELD_HEX,        /* x32 x64, and ptr, which has the event's pointer size */
  TN_FIELD_REAL,       /* f32 f64 */
  TN_FIELD_BOOLEAN,    /* b8 b32 */
  TN_FIELD_LETTER,     /* c8 c16; an array of them is text */
  TN_FIELD_TEXT,       /* s8 s16: UTF-8 or UTF-16 that ends with a zero */
  TN_FIELD_COUNTED,    /* n8 n16: the same after a u16 count of bytes */
  TN_FIELD_GUID,       /* guid */
  TN_FIELD_FILETIME,   /* filetime */
  TN_FIELD_SYSTEMTIME, /* systemtime */
  TN_FIELD_SID,        /* sid: the kernel's form of a user's id, which is skipped */
  TN_FIELD_STRUCT,
} TnFieldType;

typedef enum { TN_ARITY_ONE, TN_ARITY_FIXED, TN_ARITY_FIELD, TN_ARITY_PREFIXED } TnFieldArity;

typedef struct {
  char *name;
  TnFieldType type;
  guint size; /* of a number or a character; 0 for a varint */
  TnFieldArity arity;
  guint count; /* the length, or the index of the field that has it */
  guint end;   /* the index after this field and those within it */
} TnField;

typedef struct {
  TnField *fields;
  guint n_fields;
} TnEventLayout;

/* Keeps the fields before any that it does not understand. `text` may be NULL. */
TnEventLayout *tn_event_layout_new(const char *text, guint pointer_size);
void tn_event_layout_free(TnEventLayout *self);

/* Appends a JSON object. Without any field, it has the bytes in hexadecimal as "Data". */
void tn_event_layout_write_json(const TnEventLayout *self, TnPayload payload, GString *out);

/* For making the text: appends a field, with `name` made safe. `length` is NULL unless it is an
 * array, and `type` is "{" to open a struct, which " }" closes. */
void tn_layout_append(GString *text, const char *name, const char *length, const char *type);
