/* Escapes bytes that are not text. */
#include "base/printable.h"

#include <string.h>

#include "common/check.h"
#include "common/utf8.h"

enum { CHARACTER_MAX = 4 };

/* The size of the character that the bytes start with, or 0 if it can't be shown as it is. */
static size_t plain_size(const unsigned char *bytes, size_t size) {
    if (bytes[0] < 0x80) return bytes[0] >= ' ' && bytes[0] != 0x7f && bytes[0] != '\\';
    char start[CHARACTER_MAX + 1] = "";
    memcpy(start, bytes, MIN(size, (size_t)CHARACTER_MAX));
    return utf8_decode(start, &(uint32_t){0});
}

void printable_write(tyd_bytes key, char *text, size_t room) {
    static const char digits[] = "0123456789abcdef";
    const unsigned char *bytes = key.data;
    const char *last = text + room - CHARACTER_MAX - sizeof "...";
    size_t taken = 0;
    while (taken < key.size && text <= last) {
        size_t size = plain_size(bytes + taken, key.size - taken);
        const char escape[] = {'\\', 'x', digits[bytes[taken] >> 4], digits[bytes[taken] & 15]};
        text = size ? mempcpy(text, bytes + taken, size) : mempcpy(text, escape, sizeof escape);
        taken += MAX(size, 1U);
    }
    strcpy(text, taken < key.size ? "..." : "");
}
