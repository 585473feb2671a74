/* Groups a mailbox's messages by sender and opcode. */
#include "api/mail.h"

enum { ENVELOPES_READ_MAX = 2048 };

static mail_group group_of(const struct shard *shard, const struct envelope *envelope) {
    if (envelope->kind == KIND_FRAME)
        return (mail_group){"client", envelope->from, .opcode = envelope->opcode};
    if (envelope->kind <= KIND_LAST_COUNTED) {
        return (mail_group){envelope->from ? "actor" : "outside", envelope->from,
                            .opcode = envelope->opcode};
    }
    if (envelope->kind != KIND_TIMER && envelope->kind != KIND_REPLY)
        return (mail_group){"runtime", .opcode = -1};
    uint16_t handler = tyd_private_backstage()->timer_handler(shard, envelope);
    int32_t opcode = handler == NO_HANDLER ? -1 : shard->handlers[handler].opcode;
    if (envelope->kind == KIND_TIMER) return (mail_group){"timer", .opcode = opcode};
    return (mail_group){envelope->from ? "actor" : "runtime", envelope->from, .opcode = opcode};
}

/* With no room left, a newcomer takes the place of a group of one, so a flood that comes late still
 * shows. */
static void count_in(mail_summary *self, mail_group met, tyd_duration age) {
    mail_group *place = NULL;
    for (mail_group *each = self->groups; each < self->groups + self->count; each++) {
        if (each->count == 1 && (!place || each->oldest > place->oldest)) place = each;
        if (each->sender != met.sender || each->opcode != met.opcode ||
            strcmp(each->kind, met.kind) != 0)
            continue;
        each->count++;
        return;
    }
    self->is_partial |= self->count == MAIL_GROUPS_MAX;
    if (self->count < MAIL_GROUPS_MAX) place = &self->groups[self->count++];
    met.count = 1;
    met.oldest = age;
    if (place) *place = met;
}

void mail_summarise(mail_summary *self, const struct shard *shard, const struct actor *actor) {
    const struct envelope *each = actor->mailbox.first;
    for (int left = ENVELOPES_READ_MAX; each && left > 0; each = each->next, left--) {
        count_in(self, group_of(shard, each), shard_now(shard) - each->queued_at);
    }
    self->is_partial |= each != NULL;
    each = actor->extras ? actor_extras(shard, actor)->parked.first : NULL;
    for (; each && self->parked < ENVELOPES_READ_MAX; each = each->next) self->parked++;
    self->is_partial |= each != NULL;
}

static bool is_from_actor(const mail_group *group) {
    return strcmp(group->kind, "actor") == 0;
}

static bool name_senders(struct core *core, void *given) {
    mail_summary *self = given;
    for (mail_group *each = self->groups; each < self->groups + self->count; each++) {
        const struct actor *sender =
            is_from_actor(each) ? actor_find(core->shard, each->sender) : NULL;
        if (sender) each->sender_type = sender->type->original;
        if (sender && sender->extras) each->sender_name = actor_extras(core->shard, sender)->name;
    }
    return true;
}

static int commonest_first(const void *left, const void *right) {
    const mail_group *a = left, *b = right;
    if (a->count != b->count) return a->count > b->count ? -1 : 1;
    return (a->oldest < b->oldest) - (a->oldest > b->oldest);
}

void mail_write(exchange *asker, mail_summary *self) {
    qsort(self->groups, self->count, sizeof *self->groups, commonest_first);
    survey taken = {0};
    if (self->count > 0)
        survey_take(&taken, asker, ANY_CORE,
                    (question){name_senders, self, sizeof *self, sizeof *self});
    json_integer(asker->body, "parked", self->parked);
    json_boolean(asker->body, "mail_is_partial", self->is_partial);
    json array = json_array(asker->body, "mail");
    for (size_t i = 0; i < self->count; i++) {
        const mail_summary *named =
            survey_papers(&taken, tyd_actor_core((tyd_actor){self->groups[i].sender}));
        const mail_group *group = &(named ? named : self)->groups[i];
        json item = json_object(array, NULL);
        json_string(item, "sender_kind", group->kind);
        json_id(item, "sender", group->sender);
        json_optional(item, "sender_type",
                      group->sender_type ? group->sender_type->def.name : NULL);
        json_optional(item, "sender_name", group->sender_name.text);
        json_optional_integer(item, "opcode", group->opcode);
        json_integer(item, "count", group->count);
        json_signed(item, "oldest_ns", group->oldest);
    }
    survey_free(&taken);
}
