/* Arrays that grow one item at a time. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "common/check.h"

/* Makes room for one more item in a malloc'd array that is only ever grown by this. False if memory
 * runs out. */
#define ARRAY_EXTEND(items, count) array_extend(&(items), count, sizeof(__typeof__(*(items))))

/* The same, given the address of the array's pointer. */
static inline bool array_extend(void *pointer, size_t count, size_t item_size) {
    void *items;
    if (count & (count - 1)) return true;
    memcpy(&items, pointer, sizeof items);
    items = realloc(items, MAX(2 * count, 1) * item_size);
    return items && memcpy(pointer, &items, sizeof items);
}
