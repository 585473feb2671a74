/* Division by a number that is known ahead, which a multiplication does several times sooner. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t value;
    uint64_t reciprocal;
} divisor;

static inline divisor divisor_of(uint64_t value) {
    return (divisor){value, UINT64_MAX / value};
}

/* Rounds down. The estimate is never more than 1 short. */
static inline uint64_t divide(uint64_t number, divisor by) {
    uint64_t estimate = (uint64_t)(__extension__(unsigned __int128) number * by.reciprocal >> 64);
    return estimate + (number - estimate * by.value >= by.value);
}
