#pragma once

#include <adwaita.h>

#include "collector/options.h"

enum { TN_EXIT_WRONG_USAGE = 2 };

/* With `options`, which must outlive it, activating the application starts that recording. */
GApplication *tn_application_new(const TnRecordOptions *options, GApplicationFlags flags);
