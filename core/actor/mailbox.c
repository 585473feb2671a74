/* Parks the frames and posts that find a mailbox full. */
#include "actor/mailbox.h"

tyd_status mailbox_park(struct shard *shard, struct actor *actor, struct envelope *envelope) {
    struct actor_extras *extras = actor_need_extras(shard, actor);
    if (!extras) return TYD_NO_MEMORY;
    envelopes_append(&extras->parked, envelope);
    actor->flags |= ACTOR_HAS_PARKED;
    shard->parked_posts += envelope->kind == KIND_POST;
    return TYD_OK;
}

void mailbox_admit_parked(struct shard *shard, struct actor *actor) {
    struct envelope_list *parked = &actor_extras(shard, actor)->parked;
    while (parked->first && !mailbox_is_full(actor)) {
        struct envelope *envelope = envelopes_take(parked);
        shard->parked_posts -= envelope->kind == KIND_POST;
        mailbox_put(shard, actor, envelope);
    }
    if (!parked->first) actor->flags &= ~(uint32_t)ACTOR_HAS_PARKED;
}
