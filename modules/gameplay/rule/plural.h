/* English plurals, so that a rule can say "call two wolves". */
#pragma once

#include <tickyard/table.h>

/* As tyd_table_find, but failing that, by the singular. */
const void *find_singular(const tyd_table *table, const char *name);
