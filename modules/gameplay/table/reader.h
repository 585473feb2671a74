/* Reads one source of text: CSV or JSON. */
#pragma once

#include "table/schema.h"
#include "table/table.h"

/* `source` has a path, and `bytes` is what it holds. Returns the table, for the caller to release,
 * or NULL. There may be problems either way. */
tyd_table *text_source_read(const struct schemas *schemas, const tyd_table_source *source,
                            tyd_bytes bytes, problems *faults);
