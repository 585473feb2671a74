/* Changes that keep an input's shape. Most of libFuzzer's own break the syntax, or move every later
 * field, and so end at a parser's first check. */
#include "mutator.h"

#include <ctype.h>

#include "base/random.h"

enum { WORD_MAX = 64 };

/* Around the limits that the manual states, and those of C's types. */
static const char *const numbers[] = {"0",
                                      "1",
                                      "-1",
                                      "0.001",
                                      "-0",
                                      "1e-320",
                                      "1e999",
                                      "9",
                                      "256",
                                      "1000",
                                      "1001",
                                      "65536",
                                      "1000000",
                                      "-1000000",
                                      "2147483648",
                                      "315360000000",
                                      "3153600000000",
                                      "1000000000000",
                                      "-1000000000000",
                                      "9007199254740993",
                                      "9223372036854775807",
                                      "-9223372036854775808",
                                      "18446744073709551616"};

static bool is_in_word(uint8_t byte) {
    return isalnum(byte) || byte == '_' || byte == '.' || byte >= 0x80;
}

/* The word at or before a random place. It may be empty. */
static tyd_bytes pick_word(const uint8_t *data, size_t size, random_source *random) {
    size_t end = random_below(random, size);
    while (end < size && is_in_word(data[end])) end++;
    while (end > 0 && !is_in_word(data[end - 1])) end--;
    size_t start = end;
    while (start > 0 && end - start < WORD_MAX && is_in_word(data[start - 1])) start--;
    return tyd_bytes_of(data + start, end - start);
}

/* Puts another word of the input, or a number, in a word's place. */
static size_t swap_word(uint8_t *data, size_t size, size_t room, random_source *random) {
    tyd_bytes old = pick_word(data, size, random), new = pick_word(data, size, random);
    size_t at = (size_t)((const uint8_t *)old.data - data);
    const char *number = numbers[random_below(random, COUNT_OF(numbers))];
    if (random_below(random, 8) < (isdigit(data[at]) ? 7U : 1U))
        new = tyd_bytes_of(number, strlen(number));
    if (size - old.size + new.size > room) return size;
    uint8_t word[WORD_MAX];
    memcpy(word, new.data, new.size);
    memmove(data + at + new.size, data + at + old.size, size - at - old.size);
    memcpy(data + at, word, new.size);
    return size - old.size + new.size;
}

/* Overwrites a big-endian field with a number at or next to a power of two. */
static void set_field(uint8_t *data, size_t size, random_source *random) {
    size_t width = (size_t)1 << random_below(random, 4);
    if (width > size) return;
    uint64_t value = (UINT64_C(1) << random_below(random, 8 * width)) - random_below(random, 3);
    tyd_writer writer = tyd_writer_of(data + random_below(random, size - width + 1), width);
    tyd_write_unsigned(&writer, width < 8 ? value % (UINT64_C(1) << 8 * width) : value, width);
}

size_t mutate_in_shape(uint8_t *data, size_t size, size_t room, uint64_t seed) {
    random_source random = {.state = seed};
    if (!memchr(data, 0, size)) return swap_word(data, size, room, &random);
    set_field(data, size, &random);
    return size;
}
