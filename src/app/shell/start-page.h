/* What an empty window shows: the ways to begin, and recent files. */
#pragma once

#include <adwaita.h>

#define TN_TYPE_START_PAGE (tn_start_page_get_type())
G_DECLARE_FINAL_TYPE(TnStartPage, tn_start_page, TN, START_PAGE, AdwBin)
