/* Counts values in buckets that are at most 1/16 wide. One thread writes; any may read. */
#pragma once

#include "base/counter.h"

enum {
    HISTOGRAM_FINE_BITS = 4,
    HISTOGRAM_BUCKETS = (64 - HISTOGRAM_FINE_BITS + 1) << HISTOGRAM_FINE_BITS,
};

typedef struct {
    counter buckets[HISTOGRAM_BUCKETS];
} histogram;

static inline unsigned histogram_bucket(uint64_t value) {
    unsigned top = 63 - (unsigned)__builtin_clzll(value | (1U << HISTOGRAM_FINE_BITS));
    unsigned shift = top - HISTOGRAM_FINE_BITS;
    return (shift << HISTOGRAM_FINE_BITS) + (unsigned)(value >> shift);
}

static inline void histogram_record(histogram *self, uint64_t value) {
    counter_add(&self->buckets[histogram_bucket(value)], 1);
}

/* The largest value that falls in a bucket. */
uint64_t histogram_bucket_max(unsigned bucket);

uint64_t histogram_count(const histogram *self);

/* A value that at least `share` (0 to 1) of those recorded do not exceed; 0 if there are none. */
uint64_t histogram_quantile(const histogram *self, double share);
