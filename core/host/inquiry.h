/* An inquiry is a question that another thread puts to a core. The core answers it in slices,
 * between handlers, and the asker may give up at any time. */
#pragma once

#include <semaphore.h>
#include <stdalign.h>
#include <stdlib.h>
#include <tickyard/base.h>

#include "base/counter.h"

struct core;

/* Does a little of the work, and returns whether it is all done. */
typedef bool inquiry_slice(struct core *core, void *papers);

/* One block from malloc. */
struct inquiry {
    struct inquiry *next;
    inquiry_slice *slice;
    _Atomic uint32_t holders; /* the asker and the core */
    sem_t done;
    alignas(max_align_t) char papers[]; /* the core's alone, until it is done */
};

struct inquiries {
    _Atomic(struct inquiry *) arrived; /* the newest first */
    _Atomic uint32_t pending;
    counter slices; /* so that an asker can tell a slow core from a stuck one */
    struct inquiry *taken;
    tyd_time rest_until;
};

static inline void inquiry_release(struct inquiry *self) {
    if (self && atomic_fetch_sub(&self->holders, 1) == 1) free(self);
}

/* Any thread. The core becomes a holder, unless it has too many already or has stopped. */
bool inquiry_submit(struct core *core, struct inquiry *inquiry);

static inline bool inquiries_have_work(const struct inquiries *self) {
    return self->taken || atomic_load(&self->arrived);
}

/* Runs one slice, unless that would take more than a small share of a core that is busy. */
void inquiries_serve(struct core *core, bool is_busy);

void inquiries_free(struct inquiries *self);
