/* The graph of a snapshot, as bulk tables whose part is the snapshot's number. Objects are named by
 * their addresses in tn_table_objects. Each enum gives its table's columns in order. */
#pragma once

#include "store/bulk.h"

typedef enum {
  TN_ROOT_OTHER,
  TN_ROOT_STACK,  /* named by its method */
  TN_ROOT_STATIC, /* named Namespace.Type.Field */
  TN_ROOT_HANDLE,
  TN_ROOT_FINALIZER_QUEUE,
} TnRootKind;

typedef enum {
  TN_ROOT_PINNING = 1 << 0,
  TN_ROOT_WEAK = 1 << 1,
  TN_ROOT_INTERIOR = 1 << 2, /* the address may lie inside the object */
  TN_ROOT_REF_COUNTED = 1 << 3,
} TnRootFlags;

/* A reference's slot is the byte offset of its field in an object, or its index in an array. */
#define TN_SLOT_UNKNOWN G_MAXUINT32

/* Sources come in the order of their objects. `position` is the slot plus one, and 0 if unknown. */
extern const TnBulkTable tn_table_references;
enum { TN_REFERENCES_SOURCE, TN_REFERENCES_TARGET, TN_REFERENCES_POSITION };

/* `name` is an id in root_names, or 0. */
extern const TnBulkTable tn_table_roots;
enum { TN_ROOTS_ADDRESS, TN_ROOTS_KIND, TN_ROOTS_FLAGS, TN_ROOTS_NAME };

/* The value lives as long as the key does. */
extern const TnBulkTable tn_table_dependent_handles;
enum { TN_DEPENDENT_KEY, TN_DEPENDENT_VALUE };

extern const TnBulkTable tn_table_strings;
enum { TN_STRINGS_ADDRESS, TN_STRINGS_HASH };

/* `used` elements are not null or zero. */
extern const TnBulkTable tn_table_arrays;
enum { TN_ARRAYS_ADDRESS, TN_ARRAYS_LENGTH, TN_ARRAYS_USED };
