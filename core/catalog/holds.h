/* Counts the users of a catalog or a build. Another thread frees what has none left. */
#pragma once

#include <semaphore.h>
#include <stdatomic.h>

#include "common/check.h"

struct holds {
    _Atomic uint32_t count;
    sem_t *released; /* posted for the last; NULL for a build that is only being tried */
};

/* The caller has one already. */
static inline void hold_take(struct holds *self) {
    atomic_fetch_add(&self->count, 1);
}

static inline void hold_release(struct holds *self) {
    sem_t *released = self->released;
    uint32_t before = atomic_fetch_sub(&self->count, 1);
    CHECK(before > 0);
    if (before == 1 && released) sem_post(released);
}
