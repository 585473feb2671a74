/* What guests ask of the leaderboard and the mail. */
#pragma once

#include "arena.h"

typedef struct {
    int64_t score;
    text name;
} standing;

/* On the board of kills. All zero if it is not there. */
standing standing_of(guest *self);

/* Of the letters in its mailbox, from 1. */
wish to_claim(uint64_t letter);
