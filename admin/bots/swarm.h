/* Many bots on one thread: connecting them, and having them send. */
#pragma once

#include "bots/bot.h"
#include "bots/progress.h"

typedef struct {
    bot_shared shared;
    progress progress;
    tyd_time next_round;
    bool has_fallen_behind; /* this thread could not keep up the rate, and stopped sending */
    size_t count;
    bot bots[];
} swarm;

/* The bots start offline. Connecting and sending end once `stop_fd` is readable. TYD_FAILED. */
tyd_status swarm_create(const connection_group_def *def, size_t count, int stop_fd, swarm **created,
                        tyd_error *error);
void swarm_destroy(swarm *self);

/* False at the first error. */
bool swarm_connect(swarm *self);

/* Sends `rate` requests a second in all, or with 0 flat out, and then waits for what is open.
 * Returns how long it sent for: less than `length` after a stop, or if all have failed. */
tyd_duration swarm_send(swarm *self, double rate, tyd_duration length);
