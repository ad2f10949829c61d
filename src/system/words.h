/* Marks the words that people read, in the folders that have no GLib. They are translated in a
 * program that has chosen a language, which tenure-collect never does. */
#pragma once

#ifdef TN_HAS_GETTEXT
#include <libintl.h>
#define _(text) gettext(text)
#else
#define _(text) (text)
#endif
#define N_(text) text
