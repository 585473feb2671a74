/* A module that watches for what a cluster must never do: two live actors for a key or a service,
 * a message out of order or handled twice, a durable timer that fires twice. */
#pragma once

#include <tickyard/tickyard.h>

enum { TALLIES = 6, STREAMS_MAX = 128 };

extern const tyd_module_def tally_module;

extern struct tally_book {
    uint64_t lives;                    /* numbers every start */
    uint64_t latest_life[TALLIES + 1]; /* that has run, of each key, and then of the service */
    uint64_t streams;                  /* of numbers, one from each run of a node */
    uint64_t last_number[STREAMS_MAX][TALLIES + 1];
    uint64_t numbers_sent, numbers_handled;
    uint64_t answers;
    uint64_t failures; /* of requests and sends */
    uint64_t service_starts;

    /* What the audit has found. `sent` counts both mail and timers. */
    uint64_t audited, sent, received, firings, disorders;
} book;

/* Has a node's own actor do one thing at random. */
void tally_stir(tyd_runtime *node, uint32_t choice);

/* Asks every tally for its figures. */
void tally_audit(tyd_runtime *node);
