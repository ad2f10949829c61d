#include "system/failure.h"

#include "system/text.h"

#include <stdarg.h>
#include <stdio.h>

bool tn_failure_set(TnFailure *failure, TnFailureCause cause, const char *format, ...) {
  if (failure == NULL)
    return false;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(failure->message, sizeof failure->message, format, arguments);
  va_end(arguments);
  tn_text_flatten(failure->message);
  failure->cause = cause;
  return false;
}
