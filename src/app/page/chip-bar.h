/* The selection, as chips that can be removed. Hidden while there are none. */
#pragma once

#include <adwaita.h>

#include "app/document/document.h"

#define TN_TYPE_CHIP_BAR (tn_chip_bar_get_type())
G_DECLARE_FINAL_TYPE(TnChipBar, tn_chip_bar, TN, CHIP_BAR, AdwBin)

void tn_chip_bar_bind(TnChipBar *self, TnDocument *document);

/* The chips of the document's selection, without those that drop-downs show. A GArray of TnChip. */
GArray *tn_document_list_chips(TnDocument *document);
