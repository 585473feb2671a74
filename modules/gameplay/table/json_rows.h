/* A table in JSON. */
#pragma once

#include <cjson/cJSON.h>

#include "table/builder.h"

/* The list of rows in a document, or NULL. */
const cJSON *json_rows(const cJSON *root, const struct schema *schema);

/* How many of the columns its rows have, or 0 without the key's. */
int json_fit(const cJSON *rows, const struct schema *schema);
void json_read_rows(builder *into, const cJSON *rows);
