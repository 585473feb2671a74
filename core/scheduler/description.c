/* Takes what hooks say. */
#include "scheduler/description.h"

#include "scheduler/context.h"

unsigned description_run(struct shard *shard, struct actor *actor, tyd_description *self) {
    unsigned count = 0;
    if (actor->flags & ACTOR_ENDING) return count; /* an `on_stop` may have freed half its state */
    for (size_t i = 0; i < actor->parts_started; i++) {
        const struct actor_part *part = &actor->type->parts[i];
        if (!part->def.on_describe || !part_is_running(shard, actor, i)) continue;
        tyd_ctx ctx = {.shard = shard, .actor = actor, .self = actor->id};
        context_enter(&ctx, &shard->handlers[part->hooks + HOOK_GUEST]);
        activity_set_running(&shard->activity, true);
        part->def.on_describe(&ctx, actor_state(shard, actor, ctx.handler), self);
        activity_set_running(&shard->activity, false);
        count++;
    }
    return count;
}

/* It is cut between characters. */
static void copy_name(char *name, size_t room, const char *text) {
    size_t size = strnlen(text, room - 1);
    while (size > 0 && ((unsigned char)text[size] & 0xC0) == 0x80) size--;
    memcpy(name, text, size);
    name[size] = '\0';
}

void tyd_describe_name(tyd_description *description, const char *name) {
    if (name && name[0]) copy_name(description->name, sizeof description->name, name);
}

void tyd_describe_link(tyd_description *description, const char *name, tyd_actor actor) {
    if (!name || !name[0] || !actor.bits || description->link_count == TYD_LINKS_MAX) return;
    described_link *link = &description->links[description->link_count++];
    copy_name(link->name, sizeof link->name, name);
    link->actor = actor.bits;
}

void tyd_describe_client(tyd_description *description, tyd_client client) {
    if (client.bits) description->client = client.bits;
}
