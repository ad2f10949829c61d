/* Numbers as any locale writes them: "2,893,824", "18.160,51", "1 234,5 %". */
#pragma once

#include <glib.h>

/* The decimal separator that `text` proves, or 0 if it proves none. `is_whole` says that the
 * number cannot have a fraction, so that any separator in it groups digits. */
char tn_number_find_decimal(const char *text, gboolean is_whole);

typedef enum { TN_NUMBER_GOOD, TN_NUMBER_AMBIGUOUS, TN_NUMBER_BAD } TnNumberResult;

/* `decimal` is '.', ',' or 0 if unknown. A blank, or such as "n/a", is NAN. */
TnNumberResult tn_number_parse(const char *text, char decimal, double *out_value);

/* Decimal, with any grouping, or hexadecimal after 0x; negative ones wrap around. */
gboolean tn_number_parse_integer(const char *text, guint64 *out_value);
