/* Edits the selection that every view obeys. */
#pragma once

#include <adwaita.h>

#include "app/document/document.h"

#define TN_TYPE_FILTER_DIALOG (tn_filter_dialog_get_type())
G_DECLARE_FINAL_TYPE(TnFilterDialog, tn_filter_dialog, TN, FILTER_DIALOG, AdwWindow)

void tn_filter_dialog_show(GtkWindow *parent, TnDocument *document);
