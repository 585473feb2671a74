/* Carves pieces from the end of the latest block. */
#include "common/storage.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "common/check.h"

enum { BLOCK_SIZE = 16 << 10, ALIGNMENT = sizeof(void *) };

struct storage_block {
    struct storage_block *previous;
    size_t room;
    char bytes[];
};

void *storage_take(storage *self, size_t size) {
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!self->last || size > self->left) {
        size_t room = MAX(size, BLOCK_SIZE);
        struct storage_block *block = calloc(1, sizeof *block + room);
        if (!block) return NULL;
        block->previous = self->last;
        block->room = room;
        *self = (storage){block, room};
    }
    self->left -= size;
    return self->last->bytes + self->left;
}

char *storage_copy(storage *self, const char *text, size_t size) {
    char *copy = storage_take(self, size + 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

void storage_empty(storage *self) {
    if (!self->last || self->last->previous) {
        storage_free(self);
        return;
    }
    memset(self->last->bytes + self->left, 0, self->last->room - self->left);
    self->left = self->last->room;
}

void storage_free(storage *self) {
    for (struct storage_block *block = self->last, *previous; block; block = previous) {
        previous = block->previous;
        free(block);
    }
    *self = (storage){0};
}

void *array_extend(void *items, size_t count, size_t item_size) {
    bool is_full = (count & (count - 1)) == 0;
    return is_full ? realloc(items, MAX(2 * count, 1) * item_size) : items;
}
