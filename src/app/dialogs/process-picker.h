/* Lists the running .NET processes, to attach to one or to take a snapshot of it. */
#pragma once

#include "app/base/dialogs.h"
#include "app/dialogs/record-dialog.h"
#include "collector/control-client.h"

#define TN_TYPE_PROCESS_PICKER (tn_process_picker_get_type())
G_DECLARE_FINAL_TYPE(TnProcessPicker, tn_process_picker, TN, PROCESS_PICKER, AdwWindow)

void tn_process_picker_show(GtkWindow *parent, TnRecordWanted wanted);

/* States the heap's size and the coming pause, and asks whether to go on. */
void tn_ask_about_snapshot(gpointer owner, const TnTargetStatus *status, TnAnswered answered);
