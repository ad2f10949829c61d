/* The language of messages, and how numbers are written. Call these before any thread starts. */
#pragma once

/* Follows the user's locale, with the catalogs that are installed or in the build folder. */
void tn_language_init(void);

/* For output that programs read: from now on words, numbers and order are as in the C locale. */
void tn_language_use_plain(void);
