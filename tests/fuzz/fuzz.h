/* What a fuzz target is. A target that finds a fault aborts, usually through CHECK. */
#pragma once

#include <stdlib.h>
#include <string.h>
#include <tickyard/body.h>

#include "common/check.h"

typedef struct {
    const char *name;
    size_t size_max;      /* of an input */
    void (*set_up)(void); /* optional */
    void (*sow)(void);    /* calls add_seed for each first input */
    void (*run)(tyd_bytes input);
} fuzz_target;

void add_seed(tyd_bytes input);

/* Of a string literal, which may hold zeros. */
#define LITERAL(text) tyd_bytes_of(text, sizeof(text) - 1)

static inline bool bytes_equal(tyd_bytes a, tyd_bytes b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* With a zero after it, for the caller to free. */
static inline char *text_copy(tyd_bytes bytes) {
    char *text = calloc(bytes.size + 1, 1);
    CHECK(text);
    return bytes.size > 0 ? memcpy(text, bytes.data, bytes.size) : text;
}

/* For the choices that an input does not spell out, so that it always runs the same way. */
static inline uint64_t seed_of(tyd_bytes input) {
    uint64_t seed = input.size;
    for (size_t i = 0; i < input.size; i++) seed = seed * 31 + ((const uint8_t *)input.data)[i];
    return seed;
}
