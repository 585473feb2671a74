/* The tables' types for TypeScript. They import nothing. */
#pragma once

#include <stdio.h>

#include "gen/tables/shipment.h"

/* An integer is a number, unless its column's `max` asks for a bigint. So this adds a problem for
 * each column that has one which a number would round. */
void tables_check_typescript(const shipment *all, problems *faults);
void tables_emit_typescript(FILE *out, shipment *all);
