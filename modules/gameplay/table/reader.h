/* Reads one source, whatever its format. */
#pragma once

#include "table/schema.h"
#include "table/table.h"

/* The table, for the caller to release, or NULL. There may be problems either way. It blocks. */
tyd_table *source_read(const struct schemas *schemas, const tyd_table_source *source,
                       problems *faults);
