/* The counters whose rise is a warning, and how each is told. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The kind of warning for a counter, or NULL if it is routine or is told by other means. */
const char *counter_warning_kind(const char *name);

/* A sentence on how much it has risen in the last minute. */
void counter_describe(const char *name, uint64_t rise, char *text, size_t room);

/* Such as "12,345". */
typedef struct {
    char text[sizeof "18,446,744,073,709,551,615"];
} count_text;

count_text count_text_of(uint64_t count);
