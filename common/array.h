/* Arrays that grow one item at a time. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>

#include "common/check.h"

/* Makes room for one more item in a malloc'd array that is only ever grown by this. Returns the
 * array, or NULL if memory runs out. */
static inline void *array_extend(void *items, size_t count, size_t item_size) {
    bool is_full = (count & (count - 1)) == 0;
    return is_full ? realloc(items, MAX(2 * count, 1) * item_size) : items;
}
