/* Prints parts of a response for people. A field's suffix, such as _ns, gives its unit. */
#pragma once

#include <cjson/cJSON.h>

/* `fields` are names, split by spaces. One that ends in ? is left out if the object lacks it, and
 * `name=heading` is given that heading. */
void print_fields(const cJSON *object, const char *fields);

/* A row for each object of the array. */
void print_table(const cJSON *array, const char *fields);

/* One field as a table has it, for the caller to free. */
char *value_text(const cJSON *object, const char *field);

/* A text that others wrote, made safe for a terminal, for the caller to free. */
char *plain_text(const char *text);
