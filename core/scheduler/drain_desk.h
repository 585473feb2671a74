/* Where the cores learn of drains that are not theirs alone: of the whole runtime, or for a thread
 * outside it. */
#pragma once

#include <semaphore.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>

#include "common/check.h"

enum { DRAIN_SLOTS = 64 };

/* A slot's state. Each wait has a number from SLOT_FIRST_WAIT on that is never used again, so a
 * core can't answer a later wait for what it saw of an earlier one. */
enum { SLOT_FREE, SLOT_TAKEN, SLOT_DRAINED, SLOT_NOT_FOUND, SLOT_FIRST_WAIT };

/* An outside thread's place. */
struct drain_slot {
    _Atomic uint64_t state;
    _Atomic uint64_t actor; /* or 0 for the whole runtime */
    _Atomic uint64_t mark; /* the posts that its core must have taken, or else the drain's number */
    sem_t answered;
};

struct drain_desk {
    alignas(CACHE_LINE) _Atomic uint64_t news; /* rises with every change below */
    _Atomic uint64_t asked;                    /* drains of the whole runtime, which this numbers */
    _Atomic uint64_t settled;                  /* of those, the last that is over for a handler */
    _Atomic uint64_t settled_outside; /* and for an outside thread, which waits for those too */
    _Atomic uint64_t waits;
    struct drain_slot slots[DRAIN_SLOTS];
};
