/* Escapes bytes that are not text, and reads them back. */
#include "base/printable.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/check.h"
#include "common/utf8.h"

enum { CHARACTER_MAX = 4 };

/* The size of the character that the bytes start with, or 0 if it can't be shown as it is. */
static size_t plain_size(const unsigned char *bytes, size_t size) {
    if (bytes[0] < 0x80) return bytes[0] >= ' ' && bytes[0] != 0x7f && bytes[0] != '\\';
    char start[CHARACTER_MAX + 1] = "";
    memcpy(start, bytes, MIN(size, (size_t)CHARACTER_MAX));
    uint32_t character;
    size_t whole = utf8_decode(start, &character);
    return whole > 0 && character >= 0xa0 ? whole : 0;
}

void printable_write(tyd_bytes key, char *text, size_t room) {
    static const char digits[] = "0123456789abcdef";
    const unsigned char *bytes = key.data;
    const char *last = text + room - CHARACTER_MAX - sizeof "...";
    size_t taken = 0;
    while (taken < key.size && text <= last) {
        bool is_unseen = bytes[taken] == ' ' && (taken == 0 || taken == key.size - 1);
        size_t size = is_unseen ? 0 : plain_size(bytes + taken, key.size - taken);
        const char escape[] = {'\\', 'x', digits[bytes[taken] >> 4], digits[bytes[taken] & 15]};
        text = size ? mempcpy(text, bytes + taken, size) : mempcpy(text, escape, sizeof escape);
        taken += MAX(size, 1U);
    }
    stpcpy(text, taken < key.size ? "..." : "");
}

bool printable_read(const char *text, char *key, size_t room, size_t *size) {
    for (*size = 0; *text && *size < room; ++*size) {
        if (*text != '\\') {
            key[*size] = *text++;
            continue;
        }
        if (text[1] != 'x' || !isxdigit((unsigned char)text[2]) ||
            !isxdigit((unsigned char)text[3]))
            return false;
        key[*size] = (char)strtol((const char[]){text[2], text[3], '\0'}, NULL, 16);
        text += strlen("\\x00");
    }
    return !*text;
}
