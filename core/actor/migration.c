/* Runs `on_migrate` hooks for a reload. */
#include "actor/migration.h"

#include <stdlib.h>

#include "actor/mailbox.h"
#include "actor/restart.h"
#include "common/sized.h"

static void *state_of_part(const struct actor *actor, const struct actor_part *part) {
    return (void *)((uintptr_t)actor->state + part->state_offset);
}

/* `actor` is NULL for state that has no running actor yet. This may be inside a handler's spawn. */
static tyd_status call_hook(struct shard *shard, struct actor *actor, const struct actor_part *part,
                            void *state, uint32_t old_version, tyd_bytes old) {
    tyd_ctx ctx = {.shard = shard, .actor = actor, .self = actor ? actor->id : 0};
    bool was_running = atomic_load_explicit(&shard->activity.is_running, memory_order_relaxed);
    context_enter(&ctx, &shard->handlers[(actor ? part->hooks : part->module->hooks) + HOOK_GUEST]);
    activity_set_running(&shard->activity, true);
    tyd_status status = part->def.on_migrate(&ctx, state, old_version, old);
    activity_set_running(&shard->activity, was_running);
    return status;
}

tyd_status migration_sow_older(struct shard *shard, struct actor *actor, tyd_bytes seed,
                               state_layout layout) {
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
    void *state = state_of_part(actor, part);
    if (part->state_room > 0) memset(state, 0, part->state_room);
    if (index < actor->parts_started) return call_hook(shard, actor, part, state, old_version, old);
    bool has_seed =
        index == 0 && !(actor->flags & ACTOR_ENDING) && !bytes_are_zero(old.data, old.size);
    return has_seed ? call_hook(shard, NULL, part, state, old_version, old) : TYD_OK;
}

static void fail(struct shard *shard, struct actor *actor, tyd_status status) {
    atomic_fetch_add(&shard->commons->succession.failed_migrations, 1);
    restart_fail(shard, actor, status);
    actor_schedule(shard, actor);
}

/* Only the state of a type with one part moves: other modules may point into theirs. */
static bool resize(struct shard *shard, struct actor *actor, size_t size) {
    size_t old_size = actor->type->state_size;
    if (size == old_size) return true;
    void *state = size > 0 ? heap_take(&shard->heap, size) : NULL;
    if (size > 0 && !state) return false;
    if (actor->state) heap_give(&shard->heap, actor->state, old_size);
    actor->state = state;
    shard->state_bytes += size - old_size;
    return true;
}

static NOINLINE bool migrate(struct shard *shard, struct actor *actor,
                             const struct actor_type *next) {
    const struct actor_type *type = actor->type;
    char *old = malloc(type->state_size + 1);
    if (old && actor->state) memcpy(old, actor->state, type->state_size);
    if (!old || !resize(shard, actor, next->state_size)) {
        free(old);
        actor->parts_started = 0;
        actor->flags |= ACTOR_STOPPING;
        fail(shard, actor, TYD_NO_MEMORY);
        return false;
    }
    actor->type = next;
    for (size_t i = 0; i < type->part_count; i++) {
        const struct actor_part *was = &type->parts[i];
        if (was->def.state_version == next->parts[i].def.state_version) continue;
        tyd_status status =
            migrate_part(shard, actor, i, was->def.state_version,
                         tyd_bytes_of(old + was->state_offset, was->def.state_size));
        if (status != TYD_OK) fail(shard, actor, status);
    }
    free(old);
    return true;
}

bool migration_switch(struct shard *shard, struct actor *actor) {
    const struct actor_type *next = shard->catalog->types[actor->type->index];
    for (size_t i = 0; i < next->part_count; i++) {
        if (next->parts[i].def.state_version != actor->type->parts[i].def.state_version)
            return migrate(shard, actor, next);
    }
    actor->type = next;
    return true;
}
