/* Switches a core to a new catalog. */
#include "reload/catalog_switch.h"

#include "job/jobs.h"
#include "lifecycle/module_hooks.h"
#include "lifecycle/spawn.h"
#include "persist/records.h"
#include "reload/actor_switch.h"
#include "scheduler/context.h"
#include "scheduler/profile.h"
#include "scheduler/shared_data.h"
#include "timer/state.h"

/* A slice ends with any of these. What it leaves ready to run must not hold up the others' mail. */
enum { SLICE_SLOTS = 16384, SLICE_READIED = 256, SLICE_READIED_IF_BEHIND = 32 };
enum { CLOCK_STRIDE = 32 };
#define SLICE_TIME TYD_US(250)

void catalog_switch_init(struct switching *self, struct shard *shard, struct catalog_switch *all) {
    self->all = all;
    shard->switching = self;
}

/* Other threads read an entry's name and counters, so those are left alone while it is in use. */
static void take_handlers(struct shard *shard, const struct catalog *next) {
    for (size_t i = NO_HANDLER + 1; i < next->handler_count; i++) {
        struct handler *own = &shard->handlers[i];
        const struct handler *theirs = &next->handlers[i];
        if (!theirs->is_retired && theirs->generation == next->generation) {
            profile_forget(shard, own);
            own->opcode = theirs->opcode;
            own->part = theirs->part;
            own->is_persistent = theirs->is_persistent;
            own->state_offset = theirs->state_offset;
            own->module = theirs->module;
            own->type = theirs->type;
            own->hook = theirs->hook;
        }
        own->fn = theirs->fn;
        own->method = theirs->method;
        own->typed_fn = theirs->typed_fn;
        own->min_size = theirs->min_size;
        own->max_size = theirs->max_size;
        own->from_client = theirs->from_client;
        own->before_login = theirs->before_login;
        own->awaits = theirs->awaits;
    }
}

static void leave(struct shard *shard, struct catalog *left) {
    struct switching *self = shard->switching;
    uint64_t actors = counter_get(&shard->metrics.actors);
    for (size_t i = 0; i < self->left_count; i++) actors -= self->left[i].actors;
    if (actors == 0) {
        hold_release(&left->holds);
        return;
    }
    CHECK(self->left_count < CATALOGS_LEFT_MAX);
    self->left[self->left_count++] = (struct left_catalog){left, actors};
}

/* What is shared at its index may be from an earlier load that has failed. */
static void start_new_module(struct shard *shard) {
    const struct build *build = shard->catalog->builds[shard->catalog->module_count - 1];
    const struct shared_version *shared = shard->versions[build->module->index].held;
    if (shared && shared->build != build) shared_data_forget(shard, build->module);
    labels_add_module(&shard->timers->labels, build->module);
    tyd_error error;
    tyd_status status = module_start_next(shard, &error);
    if (status == TYD_OK) return;
    shard->failed_module = build->module;
    switching_note_failure(shard, status, &error);
}

static void run_reload_hooks(struct shard *shard, const struct catalog *left) {
    for (size_t i = 0; i < MIN(left->module_count, shard->catalog->module_count); i++) {
        const struct build *build = shard->catalog->builds[i];
        if (build == left->builds[i] || !build->def.on_reload) continue;
        build->def.on_reload(context_for_module(shard, build->module, HOOK_GUEST),
                             shard->module_states[i]);
    }
}

static void spawn_service(struct shard *shard, struct birth birth, bool holds_up_load) {
    const struct actor_type *type = shard->catalog->types[birth.type];
    tyd_status status = actor_spawn_service(shard, type, birth.id);
    if (type_is_retired(type)) return;
    if (!holds_up_load && status != TYD_OK)
        shard_log(shard, TYD_LOG_ERROR, type->module, "can't start the service \"%s\": %s",
                  type->name, tyd_status_text(status));
    if (!holds_up_load) return;
    if (status == TYD_OK && type->has_hook[HOOK_START]) {
        actor_extras(shard, actor_find(shard, birth.id))->holds_up_load = true;
    } else {
        switching_note_outcome(shard, type, status);
    }
}

static void take_up(struct shard *shard, struct catalog *next) {
    struct switching *self = shard->switching;
    struct catalog *left = shard->catalog;
    shared_data_follow(shard);
    jobs_hold_their_code(shard);
    take_handlers(shard, next);
    memset(shard->dispatch_cache, 0, sizeof shard->dispatch_cache);
    hold_take(&left->holds);
    leave(shard, left);
    shard->catalog = next;
    self->catalogs_taken++;
    self->next_actor = 1;
    self->has_module_to_stop |= next->module_count < left->module_count;

    for (size_t i = 0; i < next->birth_count; i++) {
        if (id_is_here(shard, next->births[i].id))
            spawn_service(shard, next->births[i], left->is_on_probation);
    }
    self->is_in_hook = true;
    activity_set_running(&shard->activity, true);
    if (next->module_count > left->module_count) start_new_module(shard);
    run_reload_hooks(shard, left);
    activity_set_running(&shard->activity, false);
    self->is_in_hook = false;
    records_follow_catalog(shard);
    hold_release(&left->holds);
}

void catalog_switch_follow(struct shard *shard) {
    for (struct catalog *next; UNLIKELY(next = atomic_load(&shard->catalog->newer));)
        take_up(shard, next);
}

/* Returns whether it has come to the end. A reading of the clock costs more than the switch of a
 * plain actor, but a hook, or a look through timers, may take any time. */
static bool sweep_slice(struct shard *shard) {
    struct switching *self = shard->switching;
    uint32_t end = actor_table_end(&shard->actors), stop = MIN(end, self->next_actor + SLICE_SLOTS);
    uint32_t room = shard->is_behind ? SLICE_READIED_IF_BEHIND : SLICE_READIED;
    shard_read_clock(shard);
    tyd_time until = shard_now(shard) + SLICE_TIME;
    for (uint32_t unclocked = 0; self->next_actor < stop && room > 0 && self->left_count > 0;) {
        struct actor *actor = actor_at(shard, self->next_actor++);
        if (!actor_is_live(actor) || !actor_is_outdated(shard, actor)) continue;
        const struct actor *last_ready = shard->first_ready ? shard->last_ready : NULL;
        uint64_t hooks_run = counter_get(&shard->activity.count);
        bool is_plain = !actor->first_timer && !actor->extras;
        actor_switch(shard, actor);
        room -= shard->first_ready && shard->last_ready != last_ready;
        is_plain &= hooks_run == counter_get(&shard->activity.count);
        if (is_plain && ++unclocked % CLOCK_STRIDE != 0) continue;
        shard_read_clock(shard);
        if (shard_now(shard) >= until) break;
    }
    return self->next_actor >= end || self->left_count == 0;
}

static bool may_stop_module(const struct shard *shard) {
    const struct switching *self = shard->switching;
    for (size_t i = 0; self->has_module_to_stop && i < self->left_count; i++) {
        if (self->left[i].catalog->module_count > shard->catalog->module_count) return false;
    }
    return self->has_module_to_stop;
}

static void stop_withdrawn_module(struct shard *shard) {
    struct switching *self = shard->switching;
    const struct module *module = shard->catalog->modules[shard->catalog->module_count];
    activity_set_running(&shard->activity, true);
    if (shard->modules_started > module->index) module_stop_last(shard);
    activity_set_running(&shard->activity, false);
    shared_data_follow(shard);
    shared_data_forget(shard, module);
    free(shard->module_states[module->index]);
    shard->module_states[module->index] = NULL;
    shard->failed_module = NULL;
    self->has_module_to_stop = false;
    switching_count_down(self->all, &self->all->cores_withdrawing, 1);
}

void catalog_switch_sweep(struct shard *shard) {
    struct switching *self = shard->switching;
    if (UNLIKELY(self->catalogs_taken > 0) && sweep_slice(shard)) {
        switching_count_down(self->all, &self->all->cores_behind, self->catalogs_taken);
        self->catalogs_taken = 0;
    }
    if (UNLIKELY(may_stop_module(shard))) stop_withdrawn_module(shard);
}

bool catalog_switch_has_news(struct shard *shard) {
    return atomic_load(&shard->catalog->newer) != NULL;
}

tyd_time catalog_switch_deadline(struct shard *shard) {
    return shard->switching->catalogs_taken > 0 ? shard_now(shard) : TYD_FOREVER;
}

void catalog_switch_validate(const struct shard *shard) {
    const struct switching *self = shard->switching;
    uint64_t actors[CATALOGS_LEFT_MAX] = {0};
    CHECK(atomic_load(&shard->catalog->holds.count) > 0);
    FOR_EACH_ACTOR (actor, &shard->actors) {
        if (!actor_is_outdated(shard, actor)) continue;
        size_t at = 0;
        while (at < self->left_count && self->left[at].catalog != actor->type->catalog) at++;
        CHECK(at < self->left_count && atomic_load(&actor->type->catalog->holds.count) > 0);
        actors[at]++;
    }
    for (size_t i = 0; i < self->left_count; i++) CHECK(actors[i] == self->left[i].actors);
}
