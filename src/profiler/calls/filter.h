/* Which methods have their calls counted. One thread at a time may call. */
#pragma once

#include "journal/settings.h"
#include "profiler/core/clr.h"

/* Tells the journal of each pattern now, and again when it first matches. */
void tn_filter_init(const TnSettings *settings);

typedef enum { TN_CHOOSE_NONE, TN_CHOOSE_SOME, TN_CHOOSE_ALL } TnChoice;

/* Decides by the assembly's name and path alone. The calls below are then about that assembly. */
TnChoice tn_filter_begin_assembly(const char *name, const char *path);
/* Names are as in the source, without type parameters: Shop.Cart and Shop.Cart.Add. */
bool tn_filter_may_choose_in(const char *type);
bool tn_filter_chooses(const char *method);
/* Whether some pattern has yet to match, so that the reader may need names to suggest. */
bool tn_filter_is_wanting(void);
