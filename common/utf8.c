/* Reads UTF-8 strictly. */
#include "common/utf8.h"

#include <string.h>

size_t utf8_decode(const char *text, uint32_t *character) {
    static const uint32_t least_of_size[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *character = bytes[0];
    if (bytes[0] < 0x80) return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8) return 0;

    size_t size = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t value = bytes[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80) return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    if (value < least_of_size[size] || value > 0x10ffff) return 0;
    if (value >= 0xd800 && value <= 0xdfff) return 0;
    *character = value;
    return size;
}

void utf8_mend(char *text) {
    while (*text) {
        size_t size = utf8_decode(text, &(uint32_t){0});
        if (size == 0) *text = '?';
        text += size ? size : 1;
    }
}

bool utf8_is_valid(const char *text) {
    return utf8_is_text(text, strlen(text));
}

/* Whether each of its bytes is from 1 to 127. A zero borrows, and so gets its top bit. */
static bool is_plain(uint64_t word) {
    const uint64_t ones = UINT64_MAX / 0xff;
    return ((word | (word - ones)) & ones << 7) == 0;
}

bool utf8_is_text(const void *bytes, size_t size) {
    const unsigned char *next = bytes, *end = next + size;
    for (uint64_t word; end - next >= (ptrdiff_t)sizeof word; next += sizeof word) {
        if (!is_plain(*(uint64_t *)memcpy(&word, next, sizeof word))) break;
    }
    while (next < end) {
        if (*next > 0 && *next < 0x80) {
            next++;
            continue;
        }
        char character[5] = "";
        memcpy(character, next, end - next < 4 ? (size_t)(end - next) : 4);
        size_t taken = *next ? utf8_decode(character, &(uint32_t){0}) : 0;
        if (taken == 0) return false;
        next += taken;
    }
    return true;
}
