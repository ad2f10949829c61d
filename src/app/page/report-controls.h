/* The drop-downs of the current view: its measure, its snapshot and its options. */
#pragma once

#include <gtk/gtk.h>

#include "app/document/document.h"

#define TN_TYPE_REPORT_CONTROLS (tn_report_controls_get_type())
G_DECLARE_FINAL_TYPE(TnReportControls, tn_report_controls, TN, REPORT_CONTROLS, GtkBox)

void tn_report_controls_bind(TnReportControls *self, TnDocument *document);
