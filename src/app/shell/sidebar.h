/* The list of views, by section. Those that the recording cannot feed are hidden, or on request
 * dimmed. */
#pragma once

#include <adwaita.h>

#include "app/document/document.h"

#define TN_TYPE_SIDEBAR (tn_sidebar_get_type())
G_DECLARE_FINAL_TYPE(TnSidebar, tn_sidebar, TN, SIDEBAR, GtkBox)

void tn_sidebar_bind(TnSidebar *self, TnDocument *document);
/* Goes to the next view in the list, or with -1 the one before. */
void tn_sidebar_step(TnSidebar *self, int step);
