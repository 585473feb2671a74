/* JSON as a flat map, which C and Lua can both read: {"items": [{"sku": 7}]} has "items.0.sku". */
#pragma once

#include "text/map.h"

/* Whether it begins as an object or a list does. */
bool http_json_begins(tyd_bytes json);

/* A number keeps the digits that it was written with, and a null is left out. Gives what is wrong
 * with the text, or NULL. */
const char *http_json_read(tyd_bytes json, http_map *values);

/* As an object of strings. */
void http_json_write(http_entries values, http_buffer *json);
