/* Who allocated a selection, in words: the top methods, each with its heaviest chain of callers.
 * Hidden while there is nothing to say. */
#pragma once

#include <gtk/gtk.h>

#include "app/document/document.h"

#define TN_TYPE_ALLOCATORS_VIEW (tn_allocators_view_get_type())
G_DECLARE_FINAL_TYPE(TnAllocatorsView, tn_allocators_view, TN, ALLOCATORS_VIEW, GtkBox)

/* For the document's selection, narrowed by `link`, which may be NULL. With `wide`, a method takes
 * one line. */
void tn_allocators_view_load(TnAllocatorsView *self, TnDocument *document, const TnSelection *link,
                             gboolean wide);
void tn_allocators_view_clear(TnAllocatorsView *self);

/* Whether the recording has stacks of allocations at all. */
gboolean tn_recording_has_allocators(TnRecording *recording);
