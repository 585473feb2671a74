/* Reads what game code declares, which may have been written without the macros. */
#pragma once

#include <string.h>

#include "common/check.h"

/* Whether a TYD_LIST_OF can be read. */
#define LIST_IS_SOUND(list) ((list).count == 0 || (list).items)

/* An export's struct. One of another size reads as zero, which its user then finds fault with. */
#define EXPORT_VALUE(type, export) \
    ((export)->size == sizeof(type) ? *(const type *)(export)->value : (type){0})
