/* Paces the bots. */
#include "bots/swarm.h"

#include <math.h>
#include <sys/prctl.h>

#include "base/clock.h"
#include "support/must.h"

/* How often the bots are looked over, for timeouts and for the progress. */
#define ROUND TYD_MS(50)

/* Under the bots' patience, so that the server is not blamed for this thread. */
#define LAG_MAX TYD_SEC(BOT_PATIENCE_SECONDS - 2)

/* The first keeps within a listener's backlog. The second leaves time to read the replies. */
enum { CONNECTING_MAX = 256, SENDS_AT_ONCE = 128 };

tyd_status swarm_create(const connection_group_def *def, size_t count, int stop_fd, swarm **created,
                        tyd_error *error) {
    swarm *self = must_allocate(1, sizeof *self + count * sizeof(bot));
    if (connection_group_open(&self->shared.group, def, stop_fd, error) != TYD_OK) {
        free(self);
        return TYD_FAILED;
    }
    self->count = count;
    *created = self;
    return TYD_OK;
}

void swarm_destroy(swarm *self) {
    for (size_t i = 0; i < self->count; i++) connection_close(&self->bots[i].connection);
    connection_group_close(&self->shared.group);
    free(self);
}

/* Returns by `deadline`, or sooner. */
static void serve(swarm *self, tyd_time deadline) {
    connection_group_serve(&self->shared.group,
                           MIN(deadline, self->next_round) - clock_monotonic());
    tyd_time now = clock_monotonic();
    if (now < self->next_round) return;
    self->next_round = now + ROUND;
    for (size_t i = 0; i < self->count; i++) bot_check_patience(&self->bots[i], now);
    progress_update(&self->progress, &self->shared, now);
}

bool swarm_connect(swarm *self) {
    bot_shared *shared = &self->shared;
    progress_begin(&self->progress, clock_monotonic());
    size_t begun = 0;
    while (shared->online < self->count && shared->errors == 0 && !shared->group.is_stopped) {
        while (begun < MIN(self->count, shared->online + CONNECTING_MAX) && shared->errors == 0) {
            bot_connect(&self->bots[begun], shared, begun + 1);
            begun++;
        }
        serve(self, TYD_FOREVER);
    }
    progress_end(&self->progress);
    return shared->errors == 0;
}

static bool may_send(const swarm *self) {
    return self->shared.online > 0 && !self->shared.group.is_stopped && !self->has_fallen_behind;
}

/* A request is due at its time whatever the server does, and its latency counts from then. */
static void send_at_rate(swarm *self, double rate, tyd_time start, tyd_time end) {
    /* The kernel would otherwise add up to 50 µs to each sleep, and so to each latency. */
    prctl(PR_SET_TIMERSLACK, 1UL);
    uint64_t sent = 0;
    for (tyd_time due = start; due < end && may_send(self); serve(self, MIN(due, end))) {
        tyd_time now = clock_monotonic();
        self->has_fallen_behind = now - due > LAG_MAX;
        for (size_t i = 0; i < SENDS_AT_ONCE && due <= now && due < end; i++) {
            bot_send_next(&self->bots[sent++ % self->count], due);
            due = start + llround((double)sent * (double)TYD_SEC(1) / rate);
        }
    }
}

static void send_flat_out(swarm *self) {
    self->shared.is_flat_out = true;
    for (size_t i = 0; i < self->count; i++) {
        if (self->bots[i].is_online) bot_keep_busy(&self->bots[i]);
    }
}

tyd_duration swarm_send(swarm *self, double rate, tyd_duration length) {
    tyd_time start = clock_monotonic(), end = start + length;
    progress_begin(&self->progress, start);
    if (rate > 0) {
        send_at_rate(self, rate, start, end);
    } else {
        send_flat_out(self);
    }
    while (clock_monotonic() < end && may_send(self)) serve(self, end);
    tyd_duration elapsed = clock_monotonic() - start;

    self->shared.is_flat_out = false;
    for (size_t i = 0; i < self->count; i++) {
        while (bot_is_waiting(&self->bots[i])) serve(self, TYD_FOREVER);
    }
    progress_end(&self->progress);
    return elapsed;
}
