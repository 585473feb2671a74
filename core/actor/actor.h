/* One actor: a cache line, its state, and a record of extras that few need. */
#pragma once

#include "actor/catalog.h"
#include "actor/envelope.h"
#include "actor/names.h"

enum {
    ACTOR_SCHEDULED = 1 << 0, /* in the ready queue, or running */
    ACTOR_STOPPING = 1 << 1,
    ACTOR_STARTED = 1 << 2,
    ACTOR_HAS_PARKED = 1 << 3,
    ACTOR_ID_IS_LENT = 1 << 4,  /* another core chose its id */
    ACTOR_OWES_PARKED = 1 << 5, /* the next place to come free is for one that is parked */
};

struct actor {
    uint64_t id; /* see roster.h for a vacant slot's */
    const struct actor_type *type;
    void *state;
    struct envelope_list mailbox;
    struct actor *next; /* in the ready queue, or among the vacant */
    uint32_t depth;     /* of the messages that count against the limit */
    uint32_t flags;
    uint32_t first_timer;
    uint32_t extras;
};

_Static_assert(sizeof(struct actor) == CACHE_LINE, "an actor is one cache line");

/* A registry's item. */
struct actor_extras {
    alignas(16) uint32_t generation;
    uint32_t first_kept;
    /* Frames and posts wait here for room in the mailbox. Their senders' credit bounds them. */
    struct envelope_list parked;
    struct envelope *notice; /* the one in the mailbox, which later ones merge into */
    actor_name name;
};
