/* Switches a core to a new catalog. */
#include "reload/catalog_switch.h"

#include "job/jobs.h"
#include "lifecycle/state_upgrade.h"
#include "persist/records.h"
#include "scheduler/context.h"
#include "scheduler/fiber.h"
#include "scheduler/shared_data.h"

/* Other threads read an entry's name and counters, so those are left alone. */
static void take_handlers(struct shard *shard, const struct catalog *next) {
    for (size_t i = NO_HANDLER + 1; i < next->handler_count; i++) {
        struct handler *own = &shard->handlers[i];
        const struct handler *theirs = &next->handlers[i];
        if (i >= shard->catalog->handler_count) {
            own->opcode = theirs->opcode;
            own->part = theirs->part;
            own->is_persistent = theirs->is_persistent;
            own->state_offset = theirs->state_offset;
            own->module = theirs->module;
            own->type = theirs->type;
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

/* What its stop hooks have left, or its start hooks never reached, is not fit to migrate. */
static bool has_run_its_last(const struct actor *actor) {
    return actor->flags & ACTOR_ENDING && actor->parts_started < actor->type->part_count;
}

/* A member of a transaction may yet have to undo what its old code has done. */
static bool must_stay(const struct shard *shard, const struct actor *actor) {
    const struct actor_extras *extras = actor_extras(shard, actor);
    bool is_inside_handler = actor->flags & ACTOR_HAS_FIBER &&
                             extras->fiber->ctx.handler != &shard->handlers[NO_HANDLER];
    return is_inside_handler || (extras && extras->joined_by) || has_run_its_last(actor);
}

/* False if its state could not migrate. */
static bool switch_actor(struct shard *shard, struct actor *actor) {
    struct record *record = actor_record(shard, actor);
    return record ? record_upgrade(shard, record) : state_upgrade(shard, actor);
}

void catalog_switch_catch_up(struct shard *shard, struct actor *actor) {
    struct catalog *left = actor->type->catalog;
    if (!must_stay(shard, actor) && switch_actor(shard, actor)) hold_release(&left->holds);
}

static void switch_actors(struct shard *shard, struct catalog *left) {
    FOR_EACH_ACTOR (actor, &shard->actors) {
        if (actor->type->catalog != left) continue;
        bool stays = must_stay(shard, actor);
        if (!stays && switch_actor(shard, actor)) continue;
        if (!stays) atomic_fetch_add(&shard->catalog_switch->failed_migrations, 1);
        hold_take(&left->holds);
    }
}

static void run_reload_hook(struct shard *shard, const struct catalog *left) {
    for (size_t i = 0; i < left->module_count; i++) {
        const struct build *build = shard->catalog->builds[i];
        if (build == left->builds[i] || !build->def.on_reload) continue;
        build->def.on_reload(context_for_module(shard, build->module, HOOK_GUEST),
                             shard->module_states[i]);
    }
}

void catalog_switch_follow(struct shard *shard) {
    if (LIKELY(!catalog_switch_has_news(shard))) return;
    struct catalog_switch *self = shard->catalog_switch;
    struct catalog *left = shard->catalog, *next = atomic_load(&self->latest);
    shared_data_follow(shard);
    jobs_hold_their_code(shard);
    take_handlers(shard, next);
    memset(shard->dispatch_cache, 0, sizeof shard->dispatch_cache);
    shard->catalog = next;

    activity_set_running(&shard->activity, true);
    run_reload_hook(shard, left);
    switch_actors(shard, left);
    activity_set_running(&shard->activity, false);

    hold_release(&left->holds);
    if (atomic_fetch_sub(&self->cores_behind, 1) == 1) sem_post(&self->followed);
}

void catalog_switch_validate(const struct shard *shard) {
    FOR_EACH_ACTOR (actor, &shard->actors)
        CHECK(atomic_load(&actor->type->catalog->holds.count) > 0);
}
