/* A module whose actors spawn, send, ask, time and stop at random, and check the runtime's promises
 * as they go. It runs the same in a simulation and on real threads. A broken promise aborts. */
#pragma once

#include <stdatomic.h>
#include <tickyard/tickyard.h>

enum { CHAOS_OWN_ECHO = 5000, CHAOS_SERVICE_ECHO, CHAOS_POST, CHAOS_ANCHORS = 6 };
enum { CHAOS_RELOADS_MAX = 12 };

/* Totals over one run. */
struct chaos {
    uint64_t seed;  /* for the report */
    bool is_wild;   /* actors also await, publish, watch and fail */
    bool has_store; /* a persistent actor that can't load counts as a handler's error too */
    _Atomic int64_t actions_left;
    _Atomic uint64_t sequence;
    _Atomic int anchors_subscribed;
    _Atomic uint64_t errors, waits_begun, waits_ended;
    _Atomic int anchors_done;
    _Atomic uint64_t accepted, refused, handled, timers_fired, outcomes, posts;
    /* Anchors never stop before shutdown, so each of their messages is handled or noticed. */
    _Atomic uint64_t anchor_sent, anchor_handled, anchor_noticed, anchor_asks_open;
    _Atomic uint64_t migrations;
    uint32_t reloads;
    struct {
        tyd_module_def module;
        tyd_actor_def imp;
        const tyd_actor_def *types[3];
    } builds[CHAOS_RELOADS_MAX];
};

/* Small, so that every one is hit. */
extern const tyd_limits chaos_limits;

/* Loads the module. `chaos` outlives the runtime. */
void chaos_load(tyd_runtime *runtime, struct chaos *chaos);

/* Reloads it with a new layout of state, unless that has been done CHAOS_RELOADS_MAX times. */
void chaos_reload(tyd_runtime *runtime, struct chaos *chaos);

/* Whether the actors have run out of things to do, and the anchors' requests have all ended. */
bool chaos_is_over(tyd_runtime *runtime, const struct chaos *chaos);

/* Checks the totals, once the runtime has stopped. */
void chaos_check(tyd_runtime *runtime, const struct chaos *chaos);

uint64_t chaos_metric(tyd_runtime *runtime, const char *name);

_Noreturn void chaos_fail(const struct chaos *chaos, const char *what, const char *file, int line);
#define PROMISE(chaos, condition) \
    ((condition) ? (void)0 : chaos_fail(chaos, #condition, __FILE__, __LINE__))
