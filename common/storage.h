/* Memory that is handed out in pieces, and freed all at once. */
#pragma once

#include <stddef.h>

/* Zero is empty. */
typedef struct {
    struct storage_block *last;
    size_t left;
} storage;

/* Each returns NULL if memory runs out. A piece is zeroed, and aligned for pointers. */
void *storage_take(storage *self, size_t size);
char *storage_copy(storage *self, const char *text, size_t size);

/* Takes back every piece, but may keep some memory for the next. */
void storage_empty(storage *self);
void storage_free(storage *self);

/* Makes room for one more item in a malloc'd array that is only ever grown by this. Returns the
 * array, or NULL if memory runs out. */
void *array_extend(void *items, size_t count, size_t item_size);
