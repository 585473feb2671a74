/* A table in a sheet, of text or of a workbook. */
#pragma once

#include "table/builder.h"
#include "table/survey.h"

/* Adds its rows to the table, which may have those of other sheets. */
void sheet_read_rows(builder *into, survey found);
