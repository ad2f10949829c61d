/* Nameless temporary files, for input that must be read twice but can be read only once. */
#pragma once

#include "readers/reader.h"

/* Returns a descriptor, or -1. The file goes when that is closed. */
int tn_spool_open(GError **error);
gboolean tn_spool_write(int spool, const void *bytes, gsize size, GError **error);
/* A spool of all that remains of the source. */
int tn_spool_source(TnSource *source, GError **error);

/* An array of int that closes them. */
GArray *tn_descriptors_new(void);
gboolean tn_descriptors_open(GArray *descriptors, const char *path, GError **error);
/* The source's own file, or else a spool of it. */
gboolean tn_descriptors_open_source(GArray *descriptors, TnSource *source, GError **error);
