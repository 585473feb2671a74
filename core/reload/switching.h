/* What the host and each core keep while the cores change catalogs. See catalog_switch.h. */
#pragma once

#include <semaphore.h>

#include "scheduler/shard.h"

/* How many may be in use as a reload begins. A load then publishes up to three. */
enum { CATALOGS_MAX = 16, CATALOGS_LEFT_MAX = CATALOGS_MAX + 2 };

/* What all cores share. */
struct catalog_switch {
    _Atomic(struct catalog *) latest;
    _Atomic uint32_t cores_behind;      /* each counts once for each catalog */
    _Atomic uint64_t failed_migrations; /* as the cores took up the latest */
    sem_t followed;                     /* posted when any of the counts here comes to 0 */
    sem_t released;                     /* posted when a catalog or a build loses its last hold */

    /* For a load. */
    _Atomic uint32_t services_starting;
    _Atomic uint32_t cores_withdrawing; /* that have yet to stop its module */
    _Atomic bool has_start_error;       /* whoever sets it writes the next two */
    tyd_error start_error;
    _Atomic tyd_status start_status;
};

/* One core's. */
struct switching {
    struct catalog_switch *all;
    size_t left_count;
    struct left_catalog {
        struct catalog *catalog;
        uint64_t actors;
    } left[CATALOGS_LEFT_MAX];
    uint32_t catalogs_taken; /* since the last sweep ended */
    uint32_t next_actor;     /* of the sweep */
    bool has_module_to_stop;
    bool is_in_hook; /* of a switch, which must not set off another */
};

/* Whether any of the core's actors is outdated. */
static inline bool shard_is_switching(const struct shard *shard) {
    return shard->switching->left_count > 0;
}

/* For an outdated actor that has switched, or ended. */
void switching_note_departure(struct shard *shard, struct catalog *from);

/* Tells the load that is under way, unless it has heard of a failure already. */
void switching_note_failure(struct shard *shard, tyd_status status, const tyd_error *error);

/* Once a service has started, has failed to, or has ended. The second is for one with no actor. */
void switching_note_service(struct shard *shard, struct actor *actor);
void switching_note_outcome(struct shard *shard, const struct actor_type *type, tyd_status status);

/* Takes some from one of the shared counts. */
void switching_count_down(struct catalog_switch *all, _Atomic uint32_t *count, uint32_t by);
