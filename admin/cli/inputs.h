/* The files that a command is given: configurations, scenarios and tables, told by their content.
 */
#pragma once

#include <cjson/cJSON.h>
#include <tickyard/table.h>

#include "arguments.h"

typedef struct {
    const char *path;
    char *text;
    cJSON *root; /* of a configuration or a scenario */
    bool repeats_a_key;
} input;

/* Zero is empty. */
typedef struct {
    input *files;
    size_t count;
    tyd_table_source *tables; /* those of the files that hold tables */
    size_t table_count;
} inputs;

/* It takes --encoding. */
void inputs_add(inputs *self, const char *path, const arguments *given, problems *faults);
void inputs_free(inputs *self);
