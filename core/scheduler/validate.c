/* Counts actors and their mail afresh. */
#include "scheduler/validate.h"

#include "message/core_rings.h"
#include "scheduler/fiber.h"
#include "scheduler/mailbox.h"

static void validate_mailbox(const struct shard *shard, const struct actor *actor) {
    uint32_t counted = 0, events = 0;
    for (const struct envelope *each = actor->mailbox.first; each; each = each->next) {
        CHECK(each->kind <= KIND_RETIRE);
        counted += kind_is_counted(each->kind);
        events += each->kind == KIND_EVENT;
    }
    CHECK(counted == actor->depth && counted - events == mailbox_load(shard, actor));
    CHECK(counted == 0 || actor->flags & ACTOR_SCHEDULED);
}

void scheduler_validate(const struct shard *shard) {
    core_rings_validate(&shard->rings);
    uint64_t live = 0, ready = 0, queued = 0, parked = 0, on_fibers = 0, starved = 0;
    FOR_EACH_ACTOR (actor, &shard->actors) {
        const struct actor_extras *extras = actor_extras(shard, actor);
        validate_mailbox(shard, actor);
        CHECK(!extras || extras->actor == actor);
        CHECK(!(actor->flags & ACTOR_HAS_PARKED) == !(extras && extras->parked.first));
        CHECK(!(actor->flags & ACTOR_HELD) || actor->flags & ACTOR_SCHEDULED);
        CHECK(!(actor->flags & ACTOR_HAS_FIBER) || (extras && extras->fiber->ctx.actor == actor));
        CHECK(actor->parts_started <= actor->type->part_count);
        CHECK(!extras || !extras->is_paused ||
              (actor->flags & (ACTOR_HELD | ACTOR_HAS_FIBER)) == ACTOR_HELD);
        CHECK(!extras || !extras->name.text[0] || actor->type->def.is_persistent ||
              names_find(&shard->shared->names, extras->name.text).bits == actor->id);
        live++;
        ready += (actor->flags & (ACTOR_SCHEDULED | ACTOR_HELD)) == ACTOR_SCHEDULED;
        queued += envelopes_length(actor->mailbox);
        parked += extras ? envelopes_length(extras->parked) : 0;
        on_fibers += (actor->flags & ACTOR_HAS_FIBER) != 0;
        starved += extras && !list_is_empty(&extras->starved);
    }
    for (const struct actor *each = shard->first_ready; each; each = each->next) {
        CHECK(ready-- > 0 && (each->flags & (ACTOR_SCHEDULED | ACTOR_HELD)) == ACTOR_SCHEDULED);
        CHECK(each->next || each == shard->last_ready);
    }
    const metrics *gauges = &shard->metrics;
    CHECK(ready == 0 && live == counter_get(&gauges->actors));
    CHECK(queued == counter_get(&gauges->mailbox_depth));
    CHECK(parked == counter_get(&gauges->mailbox_parked));
    CHECK(on_fibers == counter_get(&gauges->awaits));
    CHECK(starved == counter_get(&gauges->awaits_queued));
}
