/* A client with a mirror, at the far end of a link that a test can slow, cut and spoil. */
#pragma once

#include "bots/mirror.h"
#include "game/world.h"
#include "looks.tyd.h"
#include "support/sight.h"

enum { MIRROR_ROOM = 320, FIELD_NUMBERS = 6, PART_ROOM = 128, STATS_ROOM = 8, LINK_ROOM = 4096 };

typedef struct {
    uint8_t bytes[PART_ROOM];
    size_t size;
} kept_part;

/* What the mirror leaves to its user. */
typedef struct {
    kept_part parts[PART_COOLDOWNS + 1];
    kept_part fields[FIELD_NUMBERS]; /* of Looks */
    kept_part stats[STATS_ROOM];
    int64_t hp_change; /* by blows */
    size_t records;    /* with a motion */
} details;

typedef struct {
    mirror mirror;
    mirrored units[MIRROR_ROOM];
    details details[MIRROR_ROOM];
    tyd_sim_client *client;
    tyd_client id;

    /* The link. */
    int64_t bytes_a_second; /* 0 for any number */
    bool is_down;           /* frames wait */
    unsigned loss;          /* in percent, of frames and of answers */
    unsigned swaps;         /* in percent, of frames that overtake the one before */
    unsigned random;
    int64_t delay_ms; /* of each frame */
    tyd_time sent_at[LINK_ROOM];
    tyd_bytes queue[LINK_ROOM];
    size_t queued;
    size_t queued_bytes;
    int64_t credit;

    FILE *recording; /* optional: what is delivered and answered, for tests/client/mirrors.mjs */

    size_t bytes; /* that the server has sent */
    size_t field_parts;
    size_t skills;
    size_t named_blows;
    int64_t hp_change; /* by all blows */
} viewer;

/* They last until viewers_close. */
viewer *viewer_connect(void);
void viewers_close(void);

void bind_viewer(viewer *self, tyd_actor unit);

/* Lets time pass, with the links running. */
void watch_for_ms(int64_t ms);

/* NULL if it does not have the unit. */
const details *details_of(const viewer *self, tyd_actor unit);

/* Valid until the next call. */
const Looks *looks_of(const viewer *self, tyd_actor unit);

/* In a handler on the unit's core: the mirror is all that the unit is and sees, and no more.
 * `looks` gives what the game has shown on a unit. */
void expect_mirrored(tyd_ctx *ctx, const viewer *self, tyd_actor unit, looks_fn *looks);
