#pragma once

#include <adwaita.h>

#include "collector/options.h"

/* With `options`, which must outlive it, activating the application starts that recording. */
GApplication *tn_application_new(const TnRecordOptions *options, GApplicationFlags flags);
