/* Problems that name a cell. */
#pragma once

#include "common/input/problems.h"
#include "sheet/cell_place.h"

typedef struct {
    char text[sizeof "XFD"];
} column_letters;

column_letters letters_of(size_t position);

/* Adds `FILE:3: column C (name): ...`, or `FILE: sheet "buffs", cell C3 (name): ...`. The column's
 * `name` may be NULL. */
void place_report(problems *faults, bool is_warning, cell_place where, const char *name,
                  const char *format, va_list values) TYD_PRINTF(5, 0);
void place_complain(problems *faults, cell_place where, const char *name, const char *format, ...)
    TYD_PRINTF(4, 5);
void place_warn(problems *faults, cell_place where, const char *name, const char *format, ...)
    TYD_PRINTF(4, 5);
