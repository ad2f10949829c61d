/* The list of views, by section. A section shows its first few; opened, it shows them all, and dims
 * those that the recording cannot feed. */
#pragma once

#include <adwaita.h>

#include "app/document/document.h"

#define TN_TYPE_SIDEBAR (tn_sidebar_get_type())
G_DECLARE_FINAL_TYPE(TnSidebar, tn_sidebar, TN, SIDEBAR, AdwBin)

void tn_sidebar_bind(TnSidebar *self, TnDocument *document);
/* Goes to the next view that the recording can feed, or with -1 the one before. */
void tn_sidebar_step(TnSidebar *self, int step);
