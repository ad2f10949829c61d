/* A record table as a grid of figures. Those that another view explains lead to it. */
#pragma once

#include <gtk/gtk.h>

#include "analysis/table.h"

GtkWidget *tn_figures_new(const TnTable *record);
