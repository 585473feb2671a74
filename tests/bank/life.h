/* One simulated run of the bank, from its start to its audit, with its files as of each commit. */
#pragma once

#include <tickyard/sim.h>

#include "folder.h"
#include "history.h"

enum { CRASH_POINTS_MAX = 128 };

typedef struct {
    tyd_sim_def sim;
    uint32_t accounts;
    uint32_t operations; /* none for a run that only recovers */
    uint32_t in_flight;  /* at most */
    tyd_duration latency;
    bool has_bad_disk;
    bool has_reloads;
} life_def;

/* The disk stays like this from `moment` in the history until the next commit. */
typedef struct {
    disk_image disk;
    uint64_t moment;
} crash_point;

typedef struct {
    uint64_t acknowledged[OP_PAY - OP_BALANCE + 1];
    uint64_t refusals;
    uint64_t store_failures;
    uint64_t reruns;
    uint64_t evictions;
    uint64_t backlog_pauses;
    uint64_t reloads;
    uint64_t redeliveries;
} life_counts;

typedef struct {
    history history;
    balances last;
    uint64_t trace;
    bool has_redelivered;
    size_t point_count; /* the first is from before any client or message was served */
    crash_point points[CRASH_POINTS_MAX];
} life;

/* Goes on from a disk and the history that has led to it, and adds to `counts`. */
life *life_run(const life_def *def, const disk_image *disk, const history *past,
               life_counts *counts);
void life_free(life *self);
