/* Carves pieces from the end of the latest block. */
#include "common/bump_allocator.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "common/check.h"

enum { BLOCK_SIZE = 16 << 10, ALIGNMENT = sizeof(void *) };

struct bump_block {
    struct bump_block *previous;
    size_t room;
    char bytes[];
};

void *bump_take(bump_allocator *self, size_t size) {
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!self->last || size > self->left) {
        size_t room = MAX(size, BLOCK_SIZE);
        struct bump_block *block = calloc(1, sizeof *block + room);
        if (!block) return NULL;
        block->previous = self->last;
        block->room = room;
        *self = (bump_allocator){block, room};
    }
    self->left -= size;
    return self->last->bytes + self->left;
}

char *bump_copy(bump_allocator *self, const char *text, size_t size) {
    char *copy = bump_take(self, size + 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

void bump_empty(bump_allocator *self) {
    if (!self->last || self->last->previous) {
        bump_free(self);
        return;
    }
    memset(self->last->bytes + self->left, 0, self->last->room - self->left);
    self->left = self->last->room;
}

void bump_free(bump_allocator *self) {
    for (struct bump_block *block = self->last, *previous; block; block = previous) {
        previous = block->previous;
        free(block);
    }
    *self = (bump_allocator){0};
}
