#pragma once

#include "app/base/widgets.h"
#include "app/page/allocators-view.h"
#include "app/page/chart-view.h"
#include "app/page/chip-bar.h"
#include "app/page/report-controls.h"
#include "app/page/report-page.h"
#include "app/table/table-view.h"

#define TN_WHO_ALLOCATED_VIEW "allocation-graph"

typedef enum { TN_SHOWS_CHART = 1 << 0, TN_SHOWS_TABLE = 1 << 1 } TnShows;

struct _TnReportPage {
  GtkBox parent_instance;
  TnReportControls *controls;
  GtkWidget *update_button, *who_button, *layout_box;
  TnChipBar *chip_bar;
  GtkSearchBar *find_bar;
  GtkEditable *find_entry;
  GtkLabel *find_count;
  GtkWidget *notes_box;
  GtkLabel *notes, *empty_notes;
  GtkImage *notes_icon;
  TnAllocatorsView *allocators, *row_allocators;
  GtkStack *stack, *table_stack;
  AdwStatusPage *status;
  GtkButton *status_button;
  GtkPaned *paned;
  TnChartView *chart_view;
  TnTableView *table_view;
  AdwBin *figures;
  GtkWidget *details, *open_button, *clear_button;
  GtkLabel *details_title;
  GtkBox *details_lists;
  GtkPopover *context_menu;
  GMenu *columns_section, *opens_section, *show_in_menu;

  TnDocument *document;
  GActionMap *actions;
  GtkBox *activities;
  const TnReport *report; /* that was last asked for, with `request` */
  TnRequest request;
  GCancellable *loading; /* NULL unless a report is being made */
  guint spinner_timer;
  gint64 next_update_us;
  TnTable *table;        /* NULL unless one is shown */
  const TnReport *shown; /* whose table it is */
  gboolean menu_is_for_chart;
  gboolean wants_focus; /* the keyboard was in the view before, and goes on to the next */
};

/* page-layout.c */
void tn_report_page_show_result(TnReportPage *self, TnTable *table, TnChart *chart,
                                gboolean is_update);
void tn_report_page_show_status(TnReportPage *self, const char *icon, const char *title,
                                const char *message, const char *button, const char *action);
void tn_report_page_show_error(TnReportPage *self, const GError *error);
void tn_report_page_init_layout(TnReportPage *self);

/* page-choices.c: what can be done with a row or a pick */
void tn_report_page_init_choices(TnReportPage *self);
void tn_report_page_update_choices(TnReportPage *self);

/* page-tools.c: find, zoom, copy and save */
void tn_report_page_init_tools(TnReportPage *self);
void tn_report_page_update_tools(TnReportPage *self);
