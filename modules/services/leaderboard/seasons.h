/* Which seasons a board has, by its saved message, and how each turns scores into costs. */
#pragma once

#include <tickyard/tickyard.h>

#include "saved_board.tyd.h"
#include "tickyard/leaderboard.tyd.h"

typedef Leaderboard__SavedBoard saved_board;

static inline uint32_t season_running(const saved_board *saved) {
    return saved->seasons_ended + 1;
}

static inline uint32_t season_oldest(const saved_board *saved) {
    return season_running(saved) - (uint32_t)saved->n_past;
}

/* Of one that is kept. NULL for the one that is running. */
static inline const Leaderboard__PastSeason *season_past(const saved_board *saved,
                                                         uint32_t season) {
    return season < season_running(saved) ? saved->past[season - season_oldest(saved)] : NULL;
}

static inline Leaderboard__Log *season_log(const saved_board *saved, uint32_t season) {
    const Leaderboard__PastSeason *past = season_past(saved, season);
    return past ? past->log : saved->log;
}

static inline bool season_prefers_lower(const saved_board *saved, uint32_t season) {
    const Leaderboard__PastSeason *past = season_past(saved, season);
    return past ? past->lower_is_better : saved->rules && saved->rules->lower_is_better;
}

/* A score and its cost differ by these bits, so that costs sort as unsigned numbers, best first. */
static inline uint64_t season_cost_mask(const saved_board *saved, uint32_t season) {
    return season_prefers_lower(saved, season) ? (uint64_t)INT64_MIN : (uint64_t)INT64_MAX;
}
