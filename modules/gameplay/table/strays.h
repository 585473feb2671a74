/* Headings that name no column. Each is a note to pass over, or may be a column under a wrong name,
 * which is refused or warned of. */
#pragma once

#include "table/builder.h"

typedef struct {
    span heading;
    cell_place where;
    const bool *is_present; /* for each of the schema's columns */
} stray;

/* Lists one for tyd_table_passed_over. */
void stray_list(builder *into, span heading);

typedef struct {
    bool is_refused;
    bool minds_numbers;  /* if it holds those, it is for stray_refuse_numbers */
    bool minds_booleans; /* and if only those, for stray_doubt_booleans */
} stray_verdict;

/* By its heading alone. One that `was_met` before gets no second warning. */
stray_verdict stray_judge(builder *into, stray found, bool was_met);

void stray_refuse_numbers(builder *into, stray found);
void stray_doubt_booleans(builder *into, stray found);
