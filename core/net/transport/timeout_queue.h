/* Things that run out of time a fixed while after they began to wait, so the first is next. */
#pragma once

#include "base/clock.h"
#include "common/list.h"

struct transport;
struct timeout_queue;

struct waiter {
    list link;
    struct timeout_queue *queue; /* whose list it is in, or NULL */
    tyd_time deadline;
};

struct timeout_queue {
    list waiters;
    struct timeout_queue *next; /* of its core's */
    tyd_duration timeout;
    void (*expire)(struct transport *transport, struct waiter *waiter); /* it has left the list */
};

static inline void waiter_stop(struct waiter *self) {
    if (self->queue) list_remove(&self->link);
    self->queue = NULL;
}

/* Expires those whose time is up, and returns when the next one's will be. */
static inline tyd_time timeout_queue_expire(struct timeout_queue *self, struct transport *transport,
                                            tyd_time now) {
    for (struct waiter *first; (first = LIST_FIRST(&self->waiters, struct waiter, link));) {
        if (first->deadline > now) return first->deadline;
        waiter_stop(first);
        self->expire(transport, first);
    }
    return TYD_FOREVER;
}
