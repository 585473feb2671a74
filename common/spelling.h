/* Finds the known word that a mistyped one was meant to be. */
#pragma once

#include <stddef.h>

/* Start with `{.typed = word}`, offer each known word, then read `nearest`. */
typedef struct {
    const char *typed;
    const char *nearest; /* NULL while nothing is close enough to suggest */
    size_t distance;
} spelling;

void spelling_consider(spelling *self, const char *known);
