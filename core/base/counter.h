/* A figure that one thread writes and any may read. It costs what a plain integer does. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

typedef struct {
    _Atomic uint64_t value;
} counter;

static inline uint64_t counter_get(const counter *self) {
    return atomic_load_explicit(&self->value, memory_order_relaxed);
}

static inline void counter_set(counter *self, uint64_t value) {
    atomic_store_explicit(&self->value, value, memory_order_relaxed);
}

static inline void counter_add(counter *self, uint64_t amount) {
    counter_set(self, counter_get(self) + amount);
}

static inline void counter_subtract(counter *self, uint64_t amount) {
    counter_set(self, counter_get(self) - amount);
}
