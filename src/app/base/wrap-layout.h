/* Lays children out in a row, and goes on in another line where room runs out. A child that is
 * aligned to the end takes the rest of its line. */
#pragma once

#include <gtk/gtk.h>

#define TN_TYPE_WRAP_LAYOUT (tn_wrap_layout_get_type())
G_DECLARE_FINAL_TYPE(TnWrapLayout, tn_wrap_layout, TN, WRAP_LAYOUT, GtkLayoutManager)
