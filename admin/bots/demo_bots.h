/* Bots that play the arena over real sockets, and come and go as players do. They follow moves.
 * One that fails comes back later, at the next node, and the first failure is reported. */
#pragma once

#include <tickyard/status.h>

#include "base/histogram.h"

enum { DEMO_NODES_MAX = 16 };

typedef struct demo_bots demo_bots;

typedef struct {
    histogram reply_times;
    uint64_t failures;
    size_t playing; /* at the end */
} demo_bots_figures;

/* With room for `most` bots, and none yet. They are spread over the addresses, which have commas
 * between. They are guests, whose logins are kept in the file `tokens`, unless that is NULL.
 * TYD_INVALID, TYD_FAILED. */
tyd_status demo_bots_create(const char *addresses, size_t most, const char *tokens, int stop_fd,
                            demo_bots **made, tyd_error *error);
void demo_bots_destroy(demo_bots *self);

/* They join one by one, over that time. */
void demo_bots_add(demo_bots *self, size_t count, tyd_duration over);

/* Plays for that long, or until `stop_fd` is readable. The figures last until the next call. */
const demo_bots_figures *demo_bots_play(demo_bots *self, tyd_duration length);
