#include "reports/stacks/my-code.h"

#include <glib/gi18n.h>

const TnOption tn_my_code_option = {
    "my-code", N_("Only My Code"),
    (const TnChoice[]){{"no", N_("All Code")}, {"yes", N_("Only My Code")}, {NULL}}};

gboolean tn_query_wants_my_code(const TnQuery *query) {
  return tn_option_get_choice(&tn_my_code_option, query->selection) == 1;
}
