#include "store/statement.h"

gboolean tn_statement_bind(sqlite3_stmt *statement, int first, const char *types,
                           va_list arguments) {
  int result = SQLITE_OK;
  for (int index = first; *types != '\0' && result == SQLITE_OK; index++, types++) {
    if (*types == 'i') {
      result = sqlite3_bind_int(statement, index, va_arg(arguments, int));
    } else if (*types == 'l') {
      gint64 value = va_arg(arguments, gint64);
      result = value == TN_UNKNOWN ? sqlite3_bind_null(statement, index)
                                   : sqlite3_bind_int64(statement, index, value);
    } else if (*types == 'd') {
      result = sqlite3_bind_double(statement, index, va_arg(arguments, double));
    } else if (*types == 's') {
      result = sqlite3_bind_text(statement, index, va_arg(arguments, char *), -1, SQLITE_STATIC);
    } else {
      const void *data = va_arg(arguments, void *);
      result = sqlite3_bind_blob64(statement, index, data, va_arg(arguments, gsize), SQLITE_STATIC);
    }
  }
  return result == SQLITE_OK;
}
