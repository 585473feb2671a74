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

/* For "%s%s%s" at the end of a message: a question about the nearest word, or else `otherwise`. */
#define SUGGESTION(self, otherwise)                                                           \
    (self).nearest ? "; did you mean \"" : (otherwise), (self).nearest ? (self).nearest : "", \
        (self).nearest ? "\"?" : ""
