/* Says how the bots are doing, once a second on standard error. A terminal gets one line, which is
 * rewritten, and anything else a line each time. */
#pragma once

#include "bots/bot.h"

/* Zero it first. */
typedef struct {
    tyd_time start;
    tyd_time shown_at;
    uint64_t requests_shown;
    bool is_on_screen;
} progress;

/* Seconds count from `now`. */
void progress_begin(progress *self, tyd_time now);

/* Does nothing until the next whole second. Then it shows, and clears, the recent latency. */
void progress_update(progress *self, bot_shared *totals, tyd_time now);

/* Leaves a terminal's line empty. */
void progress_end(progress *self);
