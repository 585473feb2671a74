/* The keys and values that both subjects of store.stop write. */
#pragma once

#include <endian.h>
#include <stdint.h>

enum { ROW_WORDS = 1024 / sizeof(uint64_t) };

typedef struct {
    uint64_t key;
    uint64_t value[ROW_WORDS];
} row;

static inline row row_numbered(uint64_t number) {
    row made = {.key = htobe64(number)};
    for (uint64_t i = 0; i < ROW_WORDS; i++) made.value[i] = number * ROW_WORDS + i;
    return made;
}
