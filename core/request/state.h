/* One core's open requests and waits. */
#pragma once

#include "scheduler/shard.h"

/* Drains of the whole runtime, which the cores share. */
struct drain_counts {
    alignas(CACHE_LINE) _Atomic uint64_t news; /* rises with every change below */
    _Atomic uint64_t asked;                    /* which numbers them */
    _Atomic uint64_t settled;                  /* the last that is over for a handler */
    _Atomic uint64_t settled_outside; /* and for an outside thread, which waits for those too */
};

struct requests {
    uint64_t last_token; /* of a wait */
    list unarmed;        /* fibers whose deadline is not in the wheel yet */
    tyd_time horizon;    /* in shutdown, no sleep but a stop hook's goes past this */
    registry deferred;
    map watches;       /* from a watch's node and token to its place in `deferred` */
    uint64_t drainers; /* that wait for the whole runtime */
    struct drain_counts *drains;
    uint64_t drain_news_seen;
    struct {
        tyd_time ended_at;
        tyd_time made_up_at;
    } stall; /* the latest that made deadlines late */
};
