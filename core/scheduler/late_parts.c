/* Keeps the state of late parts. */
#include "scheduler/late_parts.h"

void *late_part_state(const struct shard *shard, const struct actor *actor, size_t index) {
    return late_part_of(shard, actor, index)->state;
}

bool late_parts_reach(struct shard *shard, struct actor *actor, size_t count) {
    struct actor_extras *extras = actor_need_extras(shard, actor);
    if (!extras) return false;
    size_t had = extras->late_parts ? extras->late_parts->count : 0;
    if (count <= had) return true;
    struct late_parts *all = realloc(extras->late_parts, sizeof *all + count * sizeof *all->items);
    if (!all) return false;
    memset(all->items + had, 0, (count - had) * sizeof *all->items);
    all->count = count;
    extras->late_parts = all;
    return true;
}

bool late_part_renew(struct shard *shard, struct late_part *part, uint32_t size) {
    if (size != part->size) {
        state_give(&shard->states, &shard->heap, part->state, part->size);
        part->state = size > 0 ? state_take(&shard->states, &shard->heap, size) : NULL;
        part->size = part->state ? size : 0;
    }
    if (part->state) memset(part->state, 0, size);
    return part->size == size;
}

bool late_parts_reset(struct shard *shard, struct actor *actor) {
    const struct actor_type *type = actor->type;
    if (type->has_state_apart && !late_parts_reach(shard, actor, type->part_count)) return false;
    for (size_t i = 0; i < type->part_count; i++) {
        struct late_part *late = late_part_of(shard, actor, i);
        if (!late) break;
        late->is_idle = false;
        bool is_apart = type->parts[i].state_offset == STATE_IS_APART;
        if (!late_part_renew(shard, late, is_apart ? type->parts[i].state_room : 0)) return false;
    }
    return true;
}

bool actor_state_is_blank(const struct shard *shard, const struct actor *actor) {
    const struct late_part *late;
    for (size_t i = 0; (late = late_part_of(shard, actor, i)); i++) {
        if (!bytes_are_zero(tyd_bytes_of(late->state, late->size))) return false;
    }
    return bytes_are_zero(tyd_bytes_of(actor->state, actor->type->state_size));
}
