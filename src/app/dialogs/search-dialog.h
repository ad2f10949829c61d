/* Search everywhere: goes to a view, or filters to a type, a method or a mark. */
#pragma once

#include <adwaita.h>

#include "app/document/document.h"

#define TN_TYPE_SEARCH_DIALOG (tn_search_dialog_get_type())
G_DECLARE_FINAL_TYPE(TnSearchDialog, tn_search_dialog, TN, SEARCH_DIALOG, AdwWindow)

void tn_search_dialog_show(GtkWindow *parent, TnDocument *document);
