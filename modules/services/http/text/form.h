/* The encoding of queries and forms: "name=Ann+Lee&gold=30". */
#pragma once

#include "text/map.h"

/* Gives what is wrong with it, or NULL. */
const char *http_form_read(tyd_bytes form, http_map *values);

void http_form_write(http_entries values, http_buffer *form);

/* The number that `count` hex digits spell, or -1. */
int32_t http_hex_read(const char *digits, size_t count);
