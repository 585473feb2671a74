/* Shows a key, which may be any bytes, in a message or as a name. */
#pragma once

#include <tickyard/base.h>

/* Enough that a key of this size is never cut. */
#define PRINTABLE_ROOM(size) (4 * (size) + 8)

/* Writes as \xNN what is not UTF-8, a control character, a backslash, and a space at either end.
 * What does not fit becomes "...". */
void printable_write(tyd_bytes key, char *text, size_t room);

/* The reverse, in which any byte may be a \xNN. False if a backslash starts anything else, or the
 * key has over `room` bytes. */
bool printable_read(const char *text, char *key, size_t room, size_t *size);

typedef struct {
    char text[160];
} printable;

static inline printable printable_of(tyd_bytes key) {
    printable self;
    printable_write(key, self.text, sizeof self.text);
    return self;
}
