/* What a round of each messaging workload must come to, whichever subject runs it. */
#pragma once

#include "common/bench.h"
#include "common/stopwatch.h"

typedef struct {
    uint64_t messages; /* what the round's time is divided by */
    uint64_t reports;  /* how many end the round */
    uint64_t checksum; /* their sum */
} round_plan;

/* A token counts down from `laps * members` to 0, so it ends at the member where it began. That
 * member reports the sum of the values that it saw. */
static inline round_plan plan_rings(uint64_t rings, uint64_t members, uint64_t laps) {
    round_plan plan = {rings * members * laps, rings, rings * members * (laps * (laps + 1) / 2)};
    return plan;
}

/* Each sender sends the values from 1 to `each`, and the sink reports the sum of them all. */
static inline round_plan plan_fanin(uint64_t senders, uint64_t each) {
    round_plan plan = {senders * each, 1, senders * (each * (each + 1) / 2)};
    return plan;
}

/* Follows the rounds of one run. The first warms the subject up, and is checked but not timed. */
typedef struct {
    round_plan plan;
    uint64_t milliseconds;
    uint64_t rounds, reports, checksum;
    stopwatch watch;
} round_tally;

typedef enum { ROUND_GOES_ON, ROUND_OVER, RUN_OVER } round_outcome;

/* After ROUND_OVER the watch is running again, so launch the next round at once. */
static inline round_outcome tally_report(round_tally *tally, uint64_t value) {
    tally->checksum += value;
    if (++tally->reports < tally->plan.reports) return ROUND_GOES_ON;

    stopwatch_stop(&tally->watch, tally->plan.messages);
    REQUIRE(tally->checksum == tally->plan.checksum);
    tally->reports = tally->checksum = 0;
    if (tally->rounds++ == 0) tally->watch = stopwatch_for(tally->milliseconds);
    if (!stopwatch_wants_more(&tally->watch)) return RUN_OVER;
    stopwatch_start(&tally->watch);
    return ROUND_OVER;
}

/* A spawner makes this many actors, then lets them start. */
enum { SPAWN_BATCH = 1000 };
