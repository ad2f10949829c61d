#include "support/scratch-recording.h"

#include <unistd.h>

TnModel *scratch_model_new(TnContents contents) {
  g_autoptr(GError) error = NULL;
  g_autofree char *path = NULL;
  close(g_file_open_tmp("tenure-test-XXXXXX", &path, &error));
  g_assert_no_error(error);
  TnStoreWriter *store = tn_store_writer_new(path, TN_STORE_REPLACE, &error);
  g_assert_no_error(error);
  TnModel *model = tn_model_new(store, 1, "test");
  tn_model_declare(model, contents);
  return model;
}

TnRecording *scratch_model_finish(TnModel *model) {
  g_autoptr(GError) error = NULL;
  g_autoptr(TnStoreWriter) store = tn_model_get_store(model);
  tn_model_finish(model, &error);
  g_assert_no_error(error);
  tn_model_free(model);
  tn_store_writer_finish(store, &error);
  g_assert_no_error(error);
  TnRecording *recording = tn_recording_open(tn_store_writer_get_path(store), TN_UNKNOWN, &error);
  g_assert_no_error(error);
  tn_recording_mark_temporary(recording, FALSE);
  return recording;
}

TnStackId scratch_stack(TnModel *model, const char *path) {
  g_auto(GStrv) names = g_strsplit(path, " ", -1);
  TnStackId stack = 0;
  for (char **name = names; *name != NULL; name++) {
    char *dot = strrchr(*name, '.');
    if (dot != NULL)
      *dot = '\0';
    TnFunctionId function = dot != NULL
                                ? tn_model_intern_function(model, *name, dot + 1, NULL, NULL)
                                : tn_model_intern_function(model, NULL, *name, NULL, NULL);
    stack = tn_model_intern_stack(model, stack, function);
  }
  return stack;
}
