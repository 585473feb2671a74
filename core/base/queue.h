/* A bounded queue from any number of threads to one. Nobody waits: a writer that stalls halfway
 * only delays the items behind its own. */
#pragma once

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/counter.h"
#include "common/check.h"

typedef struct {
    alignas(CACHE_LINE) _Atomic uint64_t claimed; /* by writers */
    alignas(CACHE_LINE) counter taken;            /* by the reader */
    alignas(CACHE_LINE) char *items;
    _Atomic uint64_t
        *phases; /* for each item: twice the laps it has done, plus 1 while it is full */
    size_t item_size;
    uint64_t capacity;
} queue;

bool queue_init(queue *self, size_t item_size, size_t capacity);
void queue_free(queue *self);

/* Any thread. False if the queue is full. */
bool queue_push(queue *self, const void *item);

/* Any thread. */
static inline bool queue_is_empty(const queue *self) {
    return atomic_load(&self->claimed) == atomic_load(&self->taken.value);
}

/* The reader's: the oldest item or NULL, and then its removal. */
void *queue_peek(const queue *self);
void queue_pop(queue *self);
