/* Says what is open: its name, how the recording or the program is doing, and which process. */
#pragma once

#include <adwaita.h>

#include "app/document/document.h"

#define TN_TYPE_STATUS_CARD (tn_status_card_get_type())
G_DECLARE_FINAL_TYPE(TnStatusCard, tn_status_card, TN, STATUS_CARD, GtkBox)

void tn_status_card_bind(TnStatusCard *self, TnDocument *document);
