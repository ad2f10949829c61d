/* Copies a recording's streams into files: the first into OUT, and that of any further process into
 * a file beside it, with the pid before the extension. */
#pragma once

#include "collector/options.h"
#include "collector/streams.h"
#include "system/draft.h"

typedef struct {
  const char *program; /* Starts each message. */
  char path[TN_PATH_SIZE];
  uint64_t max_bytes; /* For each process; 0 for no cap. With one, segments replace each file. */
  TnDraftFlags flags;
  pthread_mutex_t lock; /* For the rest. */
  TnDraft first;        /* Opened early, to fail early. */
  size_t count;
  bool lost_data;
  bool lost_first; /* Its file could not take all of it. */
} TnJournalFiles;

bool tn_journal_files_open(TnJournalFiles *self, const char *program,
                           const TnRecordOptions *options, TnFailure *failure);

/* A TnStreamReader. */
void tn_journal_files_write(const TnStream *stream, void *data);

/* With `keep`, says what was written. Returns whether there is a whole recording. */
bool tn_journal_files_close(TnJournalFiles *self, bool keep, TnFailure *failure);
