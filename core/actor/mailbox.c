/* Parks the frames and posts that find no room in a mailbox. */
#include "actor/mailbox.h"

tyd_status mailbox_park(struct shard *shard, struct actor *actor, struct envelope *envelope) {
    struct actor_extras *extras = actor_need_extras(shard, actor);
    if (!extras) return TYD_NO_MEMORY;
    envelopes_append(&extras->parked, envelope);
    actor->flags |= ACTOR_HAS_PARKED;
    counter_add(&shard->metrics.mailbox_parked, 1);
    shard->parked_posts += envelope->kind == KIND_POST;
    return TYD_OK;
}

void mailbox_admit_parked(struct shard *shard, struct actor *actor) {
    struct envelope_list *parked = &actor_extras(shard, actor)->parked;
    /* However full other senders keep the mailbox, the parked get every second place. */
    actor->flags ^= ACTOR_OWES_PARKED;
    bool is_owed = actor->flags & ACTOR_OWES_PARKED && !mailbox_is_full(actor);
    for (; parked->first && (is_owed || !mailbox_is_half_full(actor)); is_owed = false) {
        struct envelope *envelope = envelopes_take(parked);
        counter_subtract(&shard->metrics.mailbox_parked, 1);
        shard->parked_posts -= envelope->kind == KIND_POST;
        mailbox_put(shard, actor, envelope);
    }
    if (!parked->first) actor->flags &= ~(uint32_t)ACTOR_HAS_PARKED;
}
