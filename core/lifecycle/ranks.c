/* Silences, rests and stops a core's actors at shutdown. */
#include "lifecycle/ranks.h"

#include "lifecycle/life.h"

void ranks_silence(struct shard *shard, stop_rank rank) {
    shard->silent_ranks = (uint8_t)(rank + 1);
}

void ranks_stop(struct shard *shard, stop_rank rank) {
    shard->is_stopping = true;
    shard->refuses_spawns = rank == RANK_PERSISTENT;
    for (uint32_t index = 1, end = actor_table_end(&shard->actors); index < end; index++) {
        struct actor *slot = actor_at(shard, index);
        if (actor_is_live(slot) && rank_of(slot->type) <= rank) life_stop(shard, slot);
    }
}

void ranks_rest_persistent(struct shard *shard, bool only_awaiting) {
    shard->is_stopping = true;
    for (uint32_t index = 1, end = actor_table_end(&shard->actors); index < end; index++) {
        struct actor *slot = actor_at(shard, index);
        if (!actor_is_live(slot) || !slot->type->def.is_persistent) continue;
        const struct actor_type *type = slot->type;
        bool is_awake = slot->parts_started == type->part_count && !(slot->flags & ACTOR_ENDING);
        if (is_awake && (only_awaiting ? type->hook_awaits : type->has_hook)[HOOK_STOP])
            life_rest(shard, slot);
    }
}
