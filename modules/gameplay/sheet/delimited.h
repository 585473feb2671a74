/* Splits delimited text into rows of cells, with libcsv. */
#pragma once

#include "sheet/record.h"

records_outcome delimited_walk(const char *text, char delimiter, record_fn *take, void *context);
