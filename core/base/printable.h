/* Shows a key, which may be any bytes, in a message or as a name. */
#pragma once

#include <tickyard/base.h>

/* What is not UTF-8 or is a control character is written as \xNN, and what does not fit as "...".
 */
void printable_write(tyd_bytes key, char *text, size_t room);

typedef struct {
    char text[160];
} printable;

static inline printable printable_of(tyd_bytes key) {
    printable self;
    printable_write(key, self.text, sizeof self.text);
    return self;
}
