/* A bounded queue from any number of threads to one. */
#include "base/queue.h"

#include <stdlib.h>
#include <string.h>

bool queue_init(queue *self, size_t item_size, size_t capacity) {
    *self = (queue){.item_size = item_size, .capacity = capacity};
    self->items = calloc(capacity, item_size);
    self->phases = calloc(capacity, sizeof *self->phases);
    return self->items && self->phases;
}

void queue_free(queue *self) {
    free(self->items);
    free(self->phases);
}

static uint64_t empty_phase(const queue *self, uint64_t position) {
    return 2 * (position / self->capacity);
}

bool queue_push(queue *self, const void *item) {
    uint64_t position = atomic_load(&self->claimed);
    do {
        uint64_t phase = atomic_load(&self->phases[position % self->capacity]);
        if (phase < empty_phase(self, position)) return false;
    } while (!atomic_compare_exchange_weak(&self->claimed, &position, position + 1));

    size_t at = position % self->capacity;
    memcpy(self->items + at * self->item_size, item, self->item_size);
    atomic_store(&self->phases[at], empty_phase(self, position) + 1);
    return true;
}

void *queue_peek(const queue *self) {
    if (queue_is_empty(self)) return NULL;
    size_t at = counter_get(&self->taken) % self->capacity;
    return atomic_load(&self->phases[at]) & 1 ? self->items + at * self->item_size : NULL;
}

void queue_pop(queue *self) {
    uint64_t position = counter_get(&self->taken);
    atomic_store(&self->taken.value, position + 1);
    atomic_store_explicit(&self->phases[position % self->capacity], empty_phase(self, position) + 2,
                          memory_order_release);
}
