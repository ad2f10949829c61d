#pragma once

/* The loss that is noted of a journal that has no end. */
const char *tn_journal_describe_break(void);
