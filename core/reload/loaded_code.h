/* Every module, and every catalog and build that is still in use. Those that nothing holds are
 * freed off the cores, since that takes locks and system calls. */
#pragma once

#include <pthread.h>

#include "reload/catalog_switch.h"

struct loaded_code {
    struct runtime_shared *shared;
    struct catalog_switch for_cores;
    pthread_mutex_t lock; /* over the lists of catalogs and builds, which no core touches */
    struct build *builds;
    struct module *modules; /* for whoever loads or reloads */
    bool is_sealed;         /* shutdown has begun */
    pthread_t pruner;
    bool has_pruner;
    _Atomic bool is_closing;
};

void loaded_code_init(struct loaded_code *self, struct runtime_shared *shared);

/* Once the cores have gone. Frees them all, held or not. */
void loaded_code_free(struct loaded_code *self);

/* It takes the build's module too. */
void loaded_code_add_build(struct loaded_code *self, struct build *build);

/* The same while the cores run. The caller gets a hold. */
void loaded_code_adopt(struct loaded_code *self, struct build *build);

/* Of all that it has taken, even one that has been withdrawn. NULL if there is none. */
struct module *loaded_code_find_module(const struct loaded_code *self, const char *name);

/* The latest catalog, for any thread but a core to read until it releases its hold. */
struct catalog *loaded_code_borrow(struct loaded_code *self);

/* Any thread but a core. The original of a type that is loaded, or NULL. */
const struct actor_type *loaded_code_find_type(struct loaded_code *self, const char *name);

/* Before a reload: TYD_LIMIT if too many catalogs are in use. It gives the first of those. */
tyd_status loaded_code_check_room(struct loaded_code *self, uint32_t *oldest_generation,
                                  tyd_error *error);

/* Makes `next` the latest, and takes it. Its builds have been adopted. TYD_STOPPED once sealed. */
tyd_status loaded_code_publish(struct loaded_code *self, struct catalog *next, tyd_error *error);

/* Before a reload replaces what a module has shared: has each catalog that still sees `version`
 * keep it. That may be NULL. False if memory runs out. */
bool loaded_code_keep_version(struct loaded_code *self, uint32_t module,
                              struct shared_version *version);

/* Whatever has been published by now, the cores see before any phase that is announced later. */
void loaded_code_seal(struct loaded_code *self);

/* Frees what nothing holds. */
void loaded_code_prune(struct loaded_code *self);

/* Has a thread do that from now on. Returns 0 or an errno value. */
int loaded_code_start_pruner(struct loaded_code *self);

/* Of the same module. */
uint64_t loaded_code_count_builds_before(struct loaded_code *self, const struct build *build);
