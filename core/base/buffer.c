/* Grows a buffer. */
#include "base/buffer.h"

enum { SMALLEST = 256 };

NOINLINE bool buffer_make_room(buffer *self, heap *source, size_t size) {
    size_t held = buffer_size(self);
    if (size > INT32_MAX - held) return false;

    /* Doubling what is held keeps the cost of copying in proportion to the bytes added. */
    size_t capacity = heap_round(MAX(MAX(held + size, 2 * held), (size_t)SMALLEST));
    char *memory = heap_take(source, capacity);
    if (!memory) return false;
    if (held > 0) memcpy(memory, self->memory + self->begin, held);
    buffer_clear(self, source);
    *self = (buffer){memory, 0, (uint32_t)held, (uint32_t)capacity};
    return true;
}
