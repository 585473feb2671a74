/* Shows a key, which may be any bytes, in a message. */
#pragma once

#include <stdio.h>
#include <tickyard/base.h>

typedef struct {
    char text[160];
} printable;

/* What is not plain ASCII is written as \xNN, and what does not fit as "...". */
static inline printable printable_of(tyd_bytes key) {
    printable self = {""};
    const unsigned char *bytes = key.data;
    size_t size = 0, taken = 0;
    for (; taken < key.size && size + sizeof "\\xNN..." <= sizeof self.text; taken++) {
        bool is_plain = bytes[taken] >= ' ' && bytes[taken] <= '~' && bytes[taken] != '\\';
        size += (size_t)sprintf(self.text + size, is_plain ? "%c" : "\\x%02x", bytes[taken]);
    }
    if (taken < key.size) sprintf(self.text + size, "...");
    return self;
}
