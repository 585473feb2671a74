/* Runs `on_migrate` hooks for a reload. */
#include "lifecycle/state_upgrade.h"

#include <inttypes.h>

#include "lifecycle/restart.h"
#include "lifecycle/stop.h"
#include "scheduler/context.h"
#include "scheduler/mailbox.h"

/* `actor` is NULL for state that has no running actor yet. This may be inside a handler's spawn. */
static tyd_status call_hook(struct shard *shard, struct actor *actor, const struct actor_part *part,
                            void *state, uint32_t old_version, tyd_bytes old) {
    tyd_migration from = {actor ? TYD_FROM_RELOAD : TYD_FROM_SPAWN, old_version, old};
    tyd_ctx ctx = {.shard = shard, .actor = actor, .self = actor ? actor->id : 0};
    bool was_running = atomic_load_explicit(&shard->activity.is_running, memory_order_relaxed);
    context_enter(&ctx, &shard->handlers[(actor ? part->hooks : part->module->hooks) + HOOK_GUEST]);
    activity_set_running(&shard->activity, true);
    tyd_status status = part->def.on_migrate(&ctx, state, &from);
    activity_set_running(&shard->activity, was_running);
    return status;
}

tyd_status state_init_from_older(struct shard *shard, struct actor *actor, tyd_bytes seed,
                                 state_layout layout) {
    if (!state_is_readable(actor->type, layout)) return TYD_UNSUPPORTED;
    void *old = calloc(1, layout.size);
    if (!old) return TYD_NO_MEMORY;
    memcpy(old, seed.data, seed.size);
    tyd_status status = call_hook(shard, NULL, &actor->type->parts[0], actor->state, layout.version,
                                  tyd_bytes_of(old, layout.size));
    free(old);
    return status;
}

/* A hook expects what `on_start` has set up. Before that there is only what the spawner gave. */
static tyd_status migrate_part(struct shard *shard, struct actor *actor, size_t index,
                               uint32_t old_version, tyd_bytes old) {
    const struct actor_part *part = &actor->type->parts[index];
    void *state = part_state(shard, actor, index);
    if (part->state_room > 0) memset(state, 0, part->state_room);
    if (part_is_running(shard, actor, index))
        return call_hook(shard, actor, part, state, old_version, old);
    bool has_seed = index == 0 && !(actor->flags & ACTOR_ENDING) && !bytes_are_zero(old);
    return has_seed ? call_hook(shard, NULL, part, state, old_version, old) : TYD_OK;
}

/* One that has failed already is waiting to restart. */
void state_upgrade_fail(struct shard *shard, struct actor *actor, tyd_status status) {
    const struct actor_type *type = actor->type;
    shard_warn(shard, type->module, "%s %" PRIu64 " could not migrate. Status %d: %s",
               type->def.name, actor->id, status, tyd_status_text(status));
    if (type->def.is_persistent || actor->failure) {
        actor_stop(shard, actor);
    } else {
        restart_fail(shard, actor, status);
        actor_schedule(shard, actor);
    }
}

static bool is_to_migrate(const struct actor_type *was, const struct actor_type *next,
                          size_t index) {
    return part_is_in_both(was, next, index) &&
           was->parts[index].def.state_version != next->parts[index].def.state_version;
}

static tyd_status migrate_apart(struct shard *shard, struct actor *actor, size_t index,
                                const tyd_actor_def *was) {
    struct late_part *late = late_part_of(shard, actor, index);
    void *old = malloc(late->size);
    if (!old) return TYD_NO_MEMORY;
    memcpy(old, late->state, late->size);
    tyd_status status =
        migrate_part(shard, actor, index, was->state_version, tyd_bytes_of(old, was->state_size));
    if (status != TYD_OK) memcpy(late->state, old, late->size);
    free(old);
    return status;
}

/* `old` is a copy of the block of state as `was` lays it out. */
static tyd_status migrate_parts(struct shard *shard, struct actor *actor,
                                const struct actor_type *was, const char *old) {
    bool has_begun = false;
    for (size_t i = 0; i < was->part_count; i++) {
        const struct actor_part *part = &was->parts[i];
        if (!is_to_migrate(was, actor->type, i)) continue;
        tyd_status status =
            part->state_offset == STATE_IS_APART
                ? migrate_apart(shard, actor, i, &part->def)
                : migrate_part(shard, actor, i, part->def.state_version,
                               tyd_bytes_of(old + part->state_offset, part->def.state_size));
        /* An earlier hook may have freed what the old stop hooks would. */
        if (status != TYD_OK && has_begun) actor->parts_started = 0;
        if (status != TYD_OK) return status;
        has_begun = true;
    }
    return TYD_OK;
}

/* The block moves only if no other part is left in it: other modules may point into theirs. */
static tyd_status migrate_from(struct shard *shard, struct actor *actor,
                               const struct actor_type *next, const char *old) {
    const struct actor_type *was = actor->type;
    void *home = actor->state;
    if (next->state_size != was->state_size) {
        void *state = next->state_size > 0
                          ? state_take(&shard->states, &shard->heap, next->state_size)
                          : NULL;
        if (next->state_size > 0 && !state) return TYD_NO_MEMORY;
        actor->state = state;
    }
    actor->type = next;
    tyd_status status = migrate_parts(shard, actor, was, old);
    if (status == TYD_OK) {
        if (home != actor->state) state_give(&shard->states, &shard->heap, home, was->state_size);
        return TYD_OK;
    }
    if (home != actor->state)
        state_give(&shard->states, &shard->heap, actor->state, next->state_size);
    actor->state = home ? memcpy(home, old, was->state_size) : NULL;
    actor->type = was;
    return status;
}

static NOINLINE bool migrate(struct shard *shard, struct actor *actor,
                             const struct actor_type *next) {
    alignas(max_align_t) char room[256];
    char *old = actor->type->state_size <= sizeof room ? room : malloc(actor->type->state_size);
    if (old && actor->state) memcpy(old, actor->state, actor->type->state_size);
    tyd_status status = old ? migrate_from(shard, actor, next, old) : TYD_NO_MEMORY;
    if (old != room) free(old);
    if (status != TYD_OK) state_upgrade_fail(shard, actor, status);
    return status == TYD_OK;
}

/* Those that have gone have stopped by now. Those that are new get their state. */
static NOINLINE bool fit_late_parts(struct shard *shard, struct actor *actor,
                                    const struct actor_type *next) {
    if (!late_parts_reach(shard, actor, next->part_count)) return false;
    for (size_t i = 1; i < next->part_count; i++) {
        if (part_is_in_both(actor->type, next, i)) continue;
        struct late_part *late = late_part_of(shard, actor, i);
        late->is_idle = actor->parts_started > 0;
        if (!late_part_renew(shard, late, next->parts[i].state_room)) return false;
    }
    return true;
}

bool state_upgrade(struct shard *shard, struct actor *actor) {
    const struct actor_type *next = shard->catalog->types[actor->type->index];
    if (UNLIKELY(parts_differ(actor->type, next)) && !fit_late_parts(shard, actor, next)) {
        state_upgrade_fail(shard, actor, TYD_NO_MEMORY);
        return false;
    }
    bool migrates = false;
    for (size_t i = 0; i < next->part_count; i++) migrates |= is_to_migrate(actor->type, next, i);
    if (migrates && !migrate(shard, actor, next)) return false;
    actor->type = next;
    if (actor->parts_started > 0) actor->parts_started = next->part_count;
    return true;
}
