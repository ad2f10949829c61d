/* Recordings whose contents are known by construction: tell a model, then read the result. */
#pragma once

#include "model/model.h"
#include "store/recording.h"

TnModel *scratch_model_new(TnContents contents);

/* Finishes and frees the model. The file goes with the recording. */
TnRecording *scratch_model_finish(TnModel *model);

/* `path` lists Class.Method names with a space between, outermost first. */
TnStackId scratch_stack(TnModel *model, const char *path);
