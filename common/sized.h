/* Reads public structs that a caller may have compiled shorter or longer than this release did. */
#pragma once

#include <string.h>
#include <tickyard/status.h>

#include "common/check.h"

static inline bool bytes_are_zero(const void *data, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (((const char *)data)[i] != 0) return false;
    }
    return true;
}

/* Fields that the caller lacks become zero, which is their default. False if it has set a field
 * that this release lacks. */
static inline bool sized_copy(void *ours, size_t our_size, const void *theirs, size_t their_size) {
    if (LIKELY(our_size == their_size)) return memcpy(ours, theirs, our_size) != NULL;
    memset(ours, 0, our_size);
    memcpy(ours, theirs, MIN(our_size, their_size));
    return their_size < our_size ||
           bytes_are_zero((const char *)theirs + our_size, their_size - our_size);
}

/* The caller's struct itself if its size is ours, else a copy in `spare`, else NULL. */
static inline const void *sized_view(void *spare, size_t our_size, const void *theirs,
                                     size_t their_size) {
    if (LIKELY(their_size == our_size) || !theirs) return theirs;
    return sized_copy(spare, our_size, theirs, their_size) ? spare : NULL;
}

/* Why sized_view gave NULL. */
static inline tyd_status sized_failure(const void *theirs) {
    return theirs ? TYD_UNSUPPORTED : TYD_INVALID;
}

/* Fills in a caller's struct: as much as it has, and zero for what this release lacks. */
static inline void sized_fill(void *theirs, size_t their_size, const void *ours, size_t our_size) {
    sized_copy(theirs, their_size, ours, MIN(our_size, their_size));
}

/* Copies item `index` of a TYD_LIST_OF into `*out`, as sized_copy does. */
#define LIST_ITEM(list, index, out)                                                         \
    sized_copy(out, sizeof *(out), (const char *)(list).items + (index) * (list).item_size, \
               (list).item_size)

/* Whether a TYD_LIST_OF can be read. */
#define LIST_IS_SOUND(list) ((list).count == 0 || ((list).items && (list).item_size > 0))
