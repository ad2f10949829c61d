/* Keeps a journal under a size cap, as a series of files of which the oldest are removed. Each is a
 * journal of its own: see docs/journal.md. One thread at a time may call. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TN_SEGMENTS_LEAST_CAP_BYTES = 1000 * 1000, TN_SEGMENT_PATH_SIZE = 4096 + 64 };

/* A file is -1 if it could not be made. Making one never replaces another. */
typedef struct {
  intptr_t (*create)(const char *path, bool *exists);
  bool (*write)(intptr_t file, const void *data, size_t size);
  void (*close)(intptr_t file);
  void (*remove)(const char *path);
} TnSegmentFiles;

typedef struct TnSegments TnSegments;

/* Makes the first file. They are named like `path`, with ".START-NUMBER" before its extension. */
TnSegments *tn_segments_new(const char *path, uint64_t cap_bytes, const TnSegmentFiles *files,
                            bool *exists);
void tn_segments_free(TnSegments *self);

/* Takes the next bytes of a whole journal. After a failure, only free it. */
bool tn_segments_write(TnSegments *self, const void *data, size_t size);

typedef struct {
  uint64_t first, last; /* The numbers of those that are there, from 1. */
  uint64_t omitted_snapshots;
  bool is_overrun; /* Writing failed because one segment alone would have passed the cap. */
} TnSegmentsState;

const TnSegmentsState *tn_segments_get_state(const TnSegments *self);
void tn_segments_format_path(const TnSegments *self, uint64_t number,
                             char out[TN_SEGMENT_PATH_SIZE]);

/* Whether `later` is named as the segment right after `earlier`. */
bool tn_segments_are_neighbours(const char *earlier, const char *later);
