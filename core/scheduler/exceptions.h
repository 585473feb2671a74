/* C++ keeps the exceptions that are being handled in a list for each thread. A stack that is left
 * inside a catch block must take its own along. */
#pragma once

#include "scheduler/shard.h"

static ALWAYS_INLINE bool exceptions_may_be_caught(const struct shard *shard) {
    return UNLIKELY(atomic_load_explicit(&shard->shared->has_exceptions, memory_order_relaxed));
}

/* Switches stacks, and keeps this one's exceptions on it until it runs again. */
void exceptions_transfer(const struct catalog *catalog, resume_point *from, resume_point *to);
