/* Switches an actor: stops the extensions that have gone, migrates it, and starts the new ones. */
#include "reload/actor_switch.h"

#include "lifecycle/restart.h"
#include "lifecycle/state_upgrade.h"
#include "lifecycle/stop.h"
#include "persist/records.h"
#include "reload/leftovers.h"
#include "reload/refit.h"
#include "reload/switching.h"
#include "scheduler/fiber.h"

static const struct actor_type *next_type(const struct shard *shard, const struct actor *actor) {
    return shard->catalog->types[actor->type->index];
}

/* A member of a transaction may yet have to undo what its old code has done. */
static bool must_stay(const struct shard *shard, const struct actor *actor) {
    const struct actor_extras *extras = actor_extras(shard, actor);
    bool is_inside_handler = actor->flags & ACTOR_HAS_FIBER &&
                             extras->fiber->ctx.handler != &shard->handlers[NO_HANDLER];
    return is_inside_handler || (extras && extras->joined_by) || actor->flags & ACTOR_ENDING;
}

/* A service of that name may come back before this one has ended. */
static void stop_retired(struct shard *shard, struct actor *actor) {
    struct actor_extras *extras = actor_extras(shard, actor);
    if (actor->type->def.route == TYD_SERVICE && extras->name.text[0]) {
        names_give_up(&shard->shared->names, &extras->name, actor->id);
        extras->name = (actor_name){0};
    }
    if (!(actor->flags & ACTOR_ENDING)) actor_stop(shard, actor);
}

/* False if its state could not migrate. */
static bool upgrade(struct shard *shard, struct actor *actor, struct record *record) {
    const struct actor_type *was = actor->type;
    if (!(record ? record_upgrade(shard, record) : state_upgrade(shard, actor))) return false;
    const struct actor_type *is = actor->type;
    if (UNLIKELY(is->narrowed_in > was->catalog->generation || parts_differ(was, is)))
        leftovers_drop(shard, actor, was);
    /* Any other actor may have been spawned with something that is gone by now. */
    if (UNLIKELY(is->def.route == TYD_SERVICE) && is->def.restarts &&
        !actor_extras(shard, actor)->restart_state)
        restart_prepare(shard, actor, TYD_NO_BODY, layout_of(is), TYD_NO_BODY, 0);
    switching_note_departure(shard, was->catalog);
    return true;
}

static void refit_and_upgrade(struct shard *shard, struct actor *actor) {
    bool refits = parts_differ(actor->type, next_type(shard, actor));
    if (UNLIKELY(refits) && !refit_stop_parts(shard, actor)) return;
    if (!(actor->flags & ACTOR_ENDING) && upgrade(shard, actor, actor_record(shard, actor)) &&
        UNLIKELY(actor->extras))
        refit_start_parts(shard, actor);
    if (UNLIKELY(actor->flags & ACTOR_ENDING))
        atomic_fetch_add(&shard->switching->all->failed_migrations, 1);
}

void actor_switch(struct shard *shard, struct actor *actor) {
    if (UNLIKELY(!part_is_in_both(actor->type, next_type(shard, actor), 0))) {
        stop_retired(shard, actor);
    } else if (!must_stay(shard, actor)) {
        shard->switching->is_in_hook = true;
        refit_and_upgrade(shard, actor);
        shard->switching->is_in_hook = false;
    }
}

void actor_switch_early(struct shard *shard, struct actor *actor) {
    if (actor_is_outdated(shard, actor) && !shard->switching->is_in_hook &&
        !parts_differ(actor->type, next_type(shard, actor)))
        actor_switch(shard, actor);
}

bool actor_switch_to_restart(struct shard *shard, struct actor *actor) {
    return part_is_in_both(actor->type, next_type(shard, actor), 0) && upgrade(shard, actor, NULL);
}
