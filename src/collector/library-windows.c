#include "collector/library.h"

/* Every process sees the same files. One that may not read ours refuses, and EventPipe serves. */
bool tn_library_offer(const TnTarget *target, TnLibraryOffer *offer, TnFailure *failure) {
  offer->copy_folder = TN_CHANNEL_NONE;
  return tn_library_find(offer->path, failure);
}

void tn_library_withdraw(TnLibraryOffer *offer) {}
