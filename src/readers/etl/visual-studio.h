#pragma once

/* For a file that no reader recognises: what to do, if its name shows it to be one of Visual
 * Studio's unpublished formats; otherwise NULL. */
const char *tn_explain_unreadable(const char *name);
