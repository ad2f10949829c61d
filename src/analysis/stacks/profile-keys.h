/* Gives one recording's functions, types and threads their keys in a profile. */
#pragma once

#include "analysis/stacks/profile.h"

typedef struct TnProfileKeys TnProfileKeys;

TnProfileKeys *tn_profile_keys_new(TnProfile *profile, const TnSelection *selection);
void tn_profile_keys_free(TnProfileKeys *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnProfileKeys, tn_profile_keys_free)

/* Ids are of this recording from now on. Equal names keep their keys. */
void tn_profile_keys_use_names(TnProfileKeys *self, const TnNames *names);

guint32 tn_profile_keys_get_frame(TnProfileKeys *self, TnFunctionId function);
/* The function's class or module, as a leaf. */
guint32 tn_profile_keys_get_owner(TnProfileKeys *self, TnFunctionId function);
guint32 tn_profile_keys_get_type(TnProfileKeys *self, TnTypeId id);
guint32 tn_profile_keys_get_thread(TnProfileKeys *self, const TnThread *thread);
/* A label that is only words. */
guint32 tn_profile_keys_get_other(TnProfileKeys *self, const char *name);
