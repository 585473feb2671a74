/* Bots that play the arena over real sockets, and come and go as players do. One that fails comes
 * back later, and the first failure is reported. */
#pragma once

#include <tickyard/status.h>

#include "base/histogram.h"

typedef struct troupe troupe;

typedef struct {
    histogram reply_times;
    uint64_t failures;
    size_t playing; /* at the end */
} troupe_figures;

/* With room for `most` bots, and none yet. TYD_INVALID, TYD_FAILED. */
tyd_status troupe_create(const char *address, size_t most, int stop_fd, troupe **made,
                         tyd_error *error);
void troupe_destroy(troupe *self);

/* They join one by one, over that time. */
void troupe_add(troupe *self, size_t count, tyd_duration over);

/* Plays for that long, or until `stop_fd` is readable. The figures last until the next call. */
const troupe_figures *troupe_play(troupe *self, tyd_duration length);
