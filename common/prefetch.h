/* Asks for memory to be brought into the cache. The address may be any: none can fault. */
#pragma once

#include <stdint.h>

#include "common/check.h"

/* Out of line, it could be found to have no effect, and its calls dropped. */
static ALWAYS_INLINE void prefetch(uintptr_t start, size_t size) {
    for (size_t offset = 0; size > 0 && offset < start % CACHE_LINE + size; offset += CACHE_LINE)
        __builtin_prefetch((const void *)(start / CACHE_LINE * CACHE_LINE + offset));
}
