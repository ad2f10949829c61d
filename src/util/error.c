#include "util/error.h"

GQuark tn_error_quark(void) {
  return g_quark_from_static_string("tenure-error");
}

gboolean tn_fail(GError **error, TnError code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(error, g_error_new_valist(TN_ERROR, (int)code, format, arguments));
  va_end(arguments);
  return FALSE;
}
