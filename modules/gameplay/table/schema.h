/* What the loaded modules declare that tables depend on. It is a copy, so a worker can read it. */
#pragma once

#include <tickyard/table.h>

#include "common/bump_allocator.h"
#include "common/input/words.h"
#include "sheet/place_report.h"

enum { COLUMNS_MAX = 256, NO_COLUMN = -1 };

struct schema {
    const char *name;
    tyd_table_def def;
    tyd_column_def *columns;
    struct bare_heading *headings; /* each column's name, in the form that is compared */
    size_t column_count;
    uint64_t layout; /* a hash of what gives a row's bytes their meaning */
};

struct schemas {
    struct schema *items; /* in the order of their exports */
    size_t count;
    tyd_export_def *exports; /* of every kind */
    size_t export_count;
    const char *encoding; /* of their files */
    bump_allocator memory;
};

/* False after adding a problem, such as a definition that can't work. Free it either way. */
bool schemas_gather(const tyd_ctx *ctx, struct schemas *self, problems *faults);
void schemas_free(struct schemas *self);

/* NULL if there is none. */
const struct schema *schemas_find(const struct schemas *self, const char *name);
const struct schema *schemas_find_span(const struct schemas *self, span name);

/* The column that a heading means, whatever its case, spaces and punctuation, or NO_COLUMN. */
int schema_column(const struct schema *self, span heading);

bool schema_heads_key(const struct schema *self, span heading);

/* As schema_column, or else the list whose item it heads, as "Drop 2" does for "drops". */
int schema_sheet_column(const struct schema *self, span heading);

bool column_is_list(const tyd_column_def *column);

/* Whether its cells hold one number, or a list of them. */
bool column_has_numbers(const tyd_column_def *column);

/* The column that an unknown heading is nearly, or NO_COLUMN: of those present, or those not. */
int schema_near_column(const struct schema *self, span heading, const bool is_present[COLUMNS_MAX],
                       bool wants_present);

/* A missing one whose name holds the heading, or is held in it; or NO_COLUMN. */
int schema_overlapping_column(const struct schema *self, span heading,
                              const bool is_present[COLUMNS_MAX]);

/* The index of an export, by a name in any case. False if there is none. */
bool export_index(const tyd_ctx *ctx, const char *kind, const char *name, uint32_t *index);

/* Whether a column with an `export_kind` may have this name. */
bool schemas_have_export(const struct schemas *self, const tyd_column_def *column, span name);
