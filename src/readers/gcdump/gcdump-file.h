/* The layout of a .gcdump: a GCHeapDump object in the FastSerialization encoding, as defined by
 * microsoft/perfview in src/HeapDump/GCHeapDump.cs, src/MemoryGraph and src/FastSerialization. */
#pragma once

#include "store/vocabulary.h"
#include "util/error.h"

#define TN_GCDUMP_SIGNATURE "!FastSerialization.1"
#define TN_GCDUMP_DOTNET_ROOT "[.NET Roots]"

typedef enum {
  TN_GCDUMP_TAG_NULL = 1,
  TN_GCDUMP_TAG_REFERENCE = 2,
  TN_GCDUMP_TAG_BEGIN = 4,
  TN_GCDUMP_TAG_BEGIN_PRIVATE = 5,
  TN_GCDUMP_TAG_END = 6,
  TN_GCDUMP_TAG_BYTE = 8,
  TN_GCDUMP_TAG_REGION = 12,
  TN_GCDUMP_TAG_STRING = 13,
} TnGcdumpTag;

typedef struct {
  const char *name;
  const char *module; /* may be NULL */
  gint32 size_bytes;  /* of the nodes that give none of their own */
} TnGcdumpType;

/* Points into the file's bytes. */
typedef struct {
  guint32 root;
  guint32 n_nodes;
  GArray *types;  /* of TnGcdumpType */
  GArray *ranges; /* of TnHeapRange */
  const guint8 *offsets, *addresses, *definitions;
  guint32 definitions_length;
  gboolean is_64_bit;
  gboolean cut;           /* it ends after the graph, so what follows here may be unknown */
  float count_multiplier; /* above 1 if the graph is a sample */
  const char *process_name, *tool; /* may be NULL */
  gint64 pid, resident_bytes;
  GStringChunk *texts;
} TnGcdumpFile;

gboolean tn_gcdump_file_parse(TnGcdumpFile *self, const guint8 *bytes, gsize length,
                              GError **error);
void tn_gcdump_file_clear(TnGcdumpFile *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TnGcdumpFile, tn_gcdump_file_clear)

/* Where the node's definition starts. */
guint32 tn_gcdump_file_get_offset(const TnGcdumpFile *self, guint32 node);
guint64 tn_gcdump_file_get_address(const TnGcdumpFile *self, guint32 node);

typedef struct {
  guint32 type;
  guint32 size_bytes;
  guint32 n_children;

  /* Private. */
  guint32 index;
  const guint8 *next, *end;
} TnGcdumpNode;

/* Both fail on a definition that is impossible, or that runs past the offset `end`. */
gboolean tn_gcdump_file_read_node(const TnGcdumpFile *self, guint32 node, guint32 end,
                                  TnGcdumpNode *out_node);
gboolean tn_gcdump_file_read_child(const TnGcdumpFile *self, TnGcdumpNode *node,
                                   guint32 *out_child);
