/* The two formats of a table's file. Each can say how well its headings fit a schema: 0 without the
 * key's column, or else how many of the columns it has. */
#pragma once

#include <cjson/cJSON.h>

#include "table/builder.h"

typedef struct {
    char delimiter;
    int heading_row;
    int fit;
    bool is_too_wide; /* a row has too many cells, and no headings come before it */
} csv_layout;

/* Finds the delimiter, and the row of headings among the first 100 that are not blank. */
csv_layout csv_survey(const char *text, const struct schema *schema, const char *path,
                      problems *faults);
void csv_read(builder *into, const char *text, csv_layout layout);

/* The list of rows in a document, or NULL. */
const cJSON *json_rows(const cJSON *root, const struct schema *schema);
int json_fit(const cJSON *rows, const struct schema *schema);
void json_read_rows(builder *into, const cJSON *rows);
