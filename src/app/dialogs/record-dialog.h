/* Asks what to run, and what to record of it. */
#pragma once

#include <adwaita.h>

#include "collector/options.h"

#define TN_TYPE_RECORD_DIALOG (tn_record_dialog_get_type())
G_DECLARE_FINAL_TYPE(TnRecordDialog, tn_record_dialog, TN, RECORD_DIALOG, AdwWindow)

typedef void (*TnRecordWanted)(GtkWindow *parent, const TnRecordOptions *options);

void tn_record_dialog_show(GtkWindow *parent, TnRecordWanted wanted);
