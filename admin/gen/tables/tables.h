/* Writes the tables that clients may have, and types for them. */
#pragma once

#include <tickyard/table.h>

#include "common/input/problems.h"

typedef struct {
    const char *csharp, *typescript; /* folders; NULL leaves that language out */
    tyd_names asked;                 /* as for shipment_choose */
} tables_gen_def;

/* From the tables that `ctx` sees. After a problem in them, nothing has been written. */
void tables_gen_run(tyd_ctx *ctx, tables_gen_def def, problems *faults);
