/* How other threads wake a core, with no system call unless it sleeps. */
#pragma once

#include <stdatomic.h>

#include "reactor/reactor.h"

struct doorbell {
    _Atomic bool is_asleep;
    struct reactor *reactor;
};

/* Any thread, after giving the core work with a sequentially consistent write. */
static inline void doorbell_ring(struct doorbell *self) {
    if (atomic_load(&self->is_asleep) && atomic_exchange(&self->is_asleep, false))
        self->reactor->ops->wake(self->reactor);
}
