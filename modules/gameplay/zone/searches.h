/* A core's searches for paths. Together they visit so many nodes in a millisecond. One that can't
 * end at once joins a queue, whose head alone goes on, so a core needs memory for only two. */
#pragma once

#include <tickyard/context.h>

#include "common/list.h"
#include "level/level.h"

#define SEARCH_BUDGET_SETTING "search_budget"

/* To the unit whose turn has come. */
enum { OP_SEARCH = 337 };

struct searches {
    int64_t budget;
    int64_t left; /* less than 0 if one has overrun */
    int64_t millisecond;
    list queue;
    tyd_time
        missed_since; /* when another first looked after the head's last turn, or TYD_FOREVER */
    struct search *first_try[LEVEL_KINDS];
    struct search *at_head[LEVEL_KINDS];
};

void searches_start(struct searches *self, int64_t budget);
void searches_stop(struct searches *self);

/* One unit's place in the queue. */
struct seeker {
    list in_queue;
    struct searches *searches;
    const struct level *level;
    tyd_actor unit;
    bool has_tried; /* at once, for this goal */
    bool has_begun; /* at the head */
};

static inline bool seeker_waits(const struct seeker *self) {
    return !list_is_empty(&self->in_queue);
}

static inline bool seeker_is_first(const struct seeker *self) {
    return self->searches->queue.next == &self->in_queue;
}

/* True once it has added a path, which is empty if memory has run out. Until then, call it again
 * from the same place: at the next tick if it is first, or else on OP_SEARCH. */
bool seeker_search(tyd_ctx *ctx, struct seeker *self, spot from, spot goal, struct path *path);

/* From any actor of the core. */
void seeker_give_up(tyd_ctx *ctx, struct seeker *self);
