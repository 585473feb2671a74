/* Seeded random numbers (SplitMix64), and the hashing that shares its mixer. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} random_source;

static inline uint64_t hash_mix(uint64_t value) {
    value = (value ^ (value >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ (value >> 27)) * UINT64_C(0x94d049bb133111eb);
    return value ^ (value >> 31);
}

static inline uint64_t hash_text(const char *text) {
    uint64_t hash = 0;
    for (; *text; text++) hash = hash * 131 + (unsigned char)*text;
    return hash_mix(hash);
}

static inline uint64_t random_next(random_source *source) {
    source->state += UINT64_C(0x9e3779b97f4a7c15);
    return hash_mix(source->state);
}

/* `bound` is at least 1. */
static inline uint64_t random_below(random_source *source, uint64_t bound) {
    /* Draws under this would make the low results more likely. */
    uint64_t unfair = -bound % bound;
    uint64_t draw = random_next(source);
    while (draw < unfair) draw = random_next(source);
    return draw % bound;
}
