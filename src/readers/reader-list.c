#include "config.h"
#include "readers/registry.h"

#define DECLARE(name) extern const TnReader tn_reader_##name;
#define LIST(name) &tn_reader_##name,
TN_EACH_READER(DECLARE)

const TnReader *const tn_readers[] = {TN_EACH_READER(LIST) NULL};
