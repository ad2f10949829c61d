/* Shows any report for the document's selection: its chart over its table. */
#pragma once

#include <adwaita.h>

#include "app/document/document.h"

#define TN_TYPE_REPORT_PAGE (tn_report_page_get_type())
G_DECLARE_FINAL_TYPE(TnReportPage, tn_report_page, TN, REPORT_PAGE, GtkBox)

/* Adds the page's actions to the window's `actions`. */
void tn_report_page_bind(TnReportPage *self, TnDocument *document, GActionMap *actions,
                         GtkBox *activities);
