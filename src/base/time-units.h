#pragma once

#include <stdint.h>

#define TN_NS_PER_MS INT64_C(1000000)
#define TN_NS_PER_S INT64_C(1000000000)
