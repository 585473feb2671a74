/* Many bots on one thread, served by one epoll set. */
#pragma once

#include "bots/bot.h"

typedef struct {
    bot_shared shared;
    bool is_stopped; /* `stop_fd` has become readable */
    size_t count;
    bot bots[];
} swarm;

/* The bots start offline. TYD_FAILED. */
tyd_status swarm_create(const struct sockaddr_in *server, size_t count, int stop_fd,
                        swarm **created, tyd_error *error);
void swarm_destroy(swarm *self);

/* Serves the sockets for about `span`, then fails the bots that have waited too long. Calls
 * `react`, if there is one, after each bot's event. */
void swarm_serve(swarm *self, tyd_duration span, void (*react)(bot *));

bool swarm_is_waiting(const swarm *self);
