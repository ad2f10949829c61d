#pragma once

#include <glib.h>

/* From the runtime's spelling of a type to that of C#: "Shop.Cart+Line`1[System.String][]" gives
 * "Shop.Cart.Line<System.String>[]". */
char *tn_clr_name_to_csharp(const char *name);

/* "C:\app\Shop.ni.dll" gives "Shop". */
char *tn_module_name_from_path(const char *path);
