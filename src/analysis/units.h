/* Figures as people read and type them. */
#pragma once

#include "store/vocabulary.h"

char *tn_format_count(gint64 count);
/* Powers of 1,000: "512 B", "1.5 MB". */
char *tn_format_bytes(gint64 bytes);
/* For the edges of size classes, which are round only so: "512 B", "2 KiB". Not negative. */
char *tn_format_binary_bytes(gint64 bytes);
/* "250 µs", "12.3 ms", "4.50 s". */
char *tn_format_time(gint64 time_ns);
char *tn_format_address(guint64 address);
char *tn_format_share(double share);
/* The width of a text in a terminal, where a Chinese character takes two cells. */
int tn_count_text_cells(const char *text);
gboolean tn_has_full_stop(const char *text);

const char *tn_generation_get_title(TnGeneration generation);
/* Drops namespaces, in type arguments too: "List<String>". A function keeps its class. */
char *tn_shorten_type_name(const char *name);
char *tn_shorten_function_name(const char *name);

/* "85000", "64 KiB", "1.5MB". */
gboolean tn_parse_bytes(const char *text, gint64 *out_bytes);
/* Seconds, unless a unit follows: "1.5", "250ms", "2min". */
gboolean tn_parse_time(const char *text, gint64 *out_ns);
