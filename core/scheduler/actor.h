/* One actor: a cache line, its state, and a record of extras that few need. */
#pragma once

#include "catalog/catalog.h"
#include "common/list.h"
#include "message/envelope.h"
#include "message/names.h"

enum {
    ACTOR_SCHEDULED = 1 << 0, /* in the ready queue, running, or held */
    ACTOR_HELD = 1 << 1,      /* kept from running: it awaits, lacks a stack, or is to restart */
    ACTOR_STOPPING = 1 << 2,
    ACTOR_FAILING = 1 << 3, /* it stops too, but keeps its mail: to restart, for an heir, or as it
                               is persistent */
    ACTOR_HAS_FIBER = 1 << 4,
    ACTOR_HAS_PARKED = 1 << 5,
    ACTOR_OWES_PARKED = 1 << 6, /* the next place to come free is for one that is parked */
    ACTOR_ID_IS_LENT = 1 << 7,  /* another core chose its id */

    ACTOR_ENDING = ACTOR_STOPPING | ACTOR_FAILING,
};

struct actor {
    uint64_t id; /* see actor_table.h for a vacant slot's */
    const struct actor_type *type;
    void *state;
    struct envelope_list mailbox;
    struct actor *next; /* in the ready queue, or among the vacant */
    uint32_t depth;     /* of the messages that count against the limit */
    uint8_t flags;
    uint8_t parts_started; /* of its type's; these are owed their `on_stop` */
    uint16_t failure;      /* the status that it has failed with, or 0 */
    uint32_t first_timer;
    uint32_t extras;
};

_Static_assert(sizeof(struct actor) == CACHE_LINE, "an actor is one cache line");

static inline void actor_clear_flags(struct actor *actor, unsigned flags) {
    actor->flags &= (uint8_t)~flags;
}

/* See late_parts.h. */
struct late_part {
    void *state; /* or NULL */
    uint32_t size;
    bool is_idle; /* it has yet to start, or has stopped, whatever `parts_started` says */
};

struct late_parts {
    size_t count;
    struct late_part items[]; /* beside the type's parts */
};

/* A registry's item. */
struct actor_extras {
    alignas(16) uint32_t generation;
    uint32_t tier; /* of the queue that `starved` is in */
    struct actor *actor;
    struct fiber *fiber;
    list starved; /* in a queue for a stack */
    /* What can wait does so here, for room in the mailbox. Its senders are held back meanwhile. */
    struct envelope_list parked;
    struct envelope *notice; /* the one in the mailbox, which later ones merge into */
    list deferred;           /* replies */
    list watchers;
    list subscriptions;
    uint32_t events; /* in the mailbox */
    uint64_t event_bytes;
    struct restart_state *restart_state; /* if its type restarts */
    struct record *record;               /* if it is persistent, and loaded */
    struct late_parts *late_parts;       /* or NULL */
    uint64_t forebear;                   /* the id that handed over to it, or 0 */
    uint64_t transaction;                /* that it is in, once that spans actors; or 0 */
    uint64_t joined_by; /* the actor whose call brought it in, or 0 if it began that itself */
    bool is_paused;     /* held between two messages, for a decision or for the disk */
    bool has_heir;
    bool is_moving;
    bool holds_up_load; /* it is a service of a module that is being loaded, and has yet to start */
    bool is_far_member; /* a call that has brought it in has come by way of another node */
    actor_name name;
};
