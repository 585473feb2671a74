/* Every catalog and build that is still in use. Those that nothing holds are freed off the cores,
 * since that takes locks and system calls. */
#pragma once

#include <pthread.h>

#include "actor/shard.h"

struct archive {
    struct commons *commons;
    pthread_mutex_t lock; /* over the two lists, which no core touches */
    struct build *builds;
    bool is_sealed; /* shutdown has begun */
    pthread_t pruner;
    bool has_pruner;
    _Atomic bool is_closing;
};

void archive_init(struct archive *self, struct commons *commons);

/* Once the cores have gone. Frees them all, held or not. */
void archive_free(struct archive *self);

void archive_add_build(struct archive *self, struct build *build);

/* The latest catalog, for any thread but a core to read until it gives it back. */
struct catalog *archive_borrow(struct archive *self);
void archive_give_back(struct archive *self, struct catalog *catalog);

/* Makes `next` the latest, and takes it and its list of new builds. TYD_STOPPED once sealed,
 * TYD_LIMIT. */
tyd_status archive_publish(struct archive *self, struct catalog *next, struct build *builds,
                           tyd_error *error);

/* Whatever has been published by now, the cores see before any phase that is announced later. */
void archive_seal(struct archive *self);

/* Frees what nothing holds. */
void archive_prune(struct archive *self);

/* Has a thread do that from now on. Returns 0 or an errno value. */
int archive_start_pruner(struct archive *self);

/* Of the same module. */
uint64_t archive_count_builds_before(struct archive *self, const struct build *build);
