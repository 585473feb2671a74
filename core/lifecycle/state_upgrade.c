/* Runs `on_migrate` hooks for a reload. */
#include "lifecycle/state_upgrade.h"

#include <inttypes.h>

#include "lifecycle/restart.h"
#include "lifecycle/stop.h"
#include "scheduler/context.h"
#include "scheduler/mailbox.h"

static void *state_of_part(const struct actor *actor, const struct actor_part *part) {
    return (void *)((uintptr_t)actor->state + part->state_offset);
}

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
    void *old = calloc(1, layout.size);
    if (!old) return TYD_NO_MEMORY;
    memcpy(old, seed.data, seed.size);
    tyd_status status = call_hook(shard, NULL, &actor->type->parts[0], actor->state, layout.version,
                                  tyd_bytes_of(old, layout.size));
    free(old);
    return status;
}

static bool is_all_zero(tyd_bytes bytes) {
    const char *at = bytes.data;
    return bytes.size == 0 || (at[0] == 0 && memcmp(at, at + 1, bytes.size - 1) == 0);
}

/* A hook expects what `on_start` has set up. Before that there is only what the spawner gave. */
static tyd_status migrate_part(struct shard *shard, struct actor *actor, size_t index,
                               uint32_t old_version, tyd_bytes old) {
    const struct actor_part *part = &actor->type->parts[index];
    void *state = state_of_part(actor, part);
    if (part->state_room > 0) memset(state, 0, part->state_room);
    if (index < actor->parts_started) return call_hook(shard, actor, part, state, old_version, old);
    bool has_seed = index == 0 && !(actor->flags & ACTOR_ENDING) && !is_all_zero(old);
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

/* `old` is a copy of the state as `was` lays it out. */
static tyd_status migrate_parts(struct shard *shard, struct actor *actor,
                                const struct actor_type *was, const char *old) {
    bool has_begun = false;
    for (size_t i = 0; i < was->part_count; i++) {
        const struct actor_part *part = &was->parts[i];
        if (part->def.state_version == actor->type->parts[i].def.state_version) continue;
        tyd_status status =
            migrate_part(shard, actor, i, part->def.state_version,
                         tyd_bytes_of(old + part->state_offset, part->def.state_size));
        /* An earlier hook may have freed what the old stop hooks would. */
        if (status != TYD_OK && has_begun) actor->parts_started = 0;
        if (status != TYD_OK) return status;
        has_begun = true;
    }
    return TYD_OK;
}

/* Only the state of a type with one part moves: other modules may point into theirs. */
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

bool state_upgrade(struct shard *shard, struct actor *actor) {
    const struct actor_type *next = shard->catalog->types[actor->type->index];
    for (size_t i = 0; i < next->part_count; i++) {
        if (next->parts[i].def.state_version != actor->type->parts[i].def.state_version)
            return migrate(shard, actor, next);
    }
    actor->type = next;
    return true;
}
