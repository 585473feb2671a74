/* Sends and merges notices. */
#include "scheduler/notices.h"

#include <inttypes.h>
#include <stdio.h>

#include "scheduler/delivery.h"

typedef struct {
    char text[128];
} cause;

/* The words for a refusal do not say which it is. */
static cause cause_of(const struct envelope *notice) {
    cause said;
    notice->status < TYD_FIRST_SERVICE_STATUS
        ? snprintf(said.text, sizeof said.text, "%s", tyd_status_text(notice->status))
        : snprintf(said.text, sizeof said.text, "it was refused with status %u", notice->status);
    return said;
}

tyd_status notice_receive(struct shard *shard, struct actor *actor, struct envelope *notice) {
    struct actor_extras *extras =
        actor->type->has_hook[HOOK_UNDELIVERED] ? actor_need_extras(shard, actor) : NULL;
    if (!extras) {
        counter_add(&shard->metrics.notices_unheard, notice->token);
        shard_warn(shard, actor->type->module,
                   "opcode %u from %s %" PRIu64 " did not reach %" PRIu64 ": %s", notice->opcode,
                   actor->type->def.name, actor->id, notice->from, cause_of(notice).text);
        envelope_free(shard, notice);
    } else if (extras->notice) {
        extras->notice->token += notice->token;
        envelope_free(shard, notice);
    } else {
        extras->notice = notice;
        mailbox_put(shard, actor, notice);
    }
    return TYD_OK;
}

static uint16_t opcode_of(const struct shard *shard, const struct envelope *envelope) {
    if (envelope->kind == KIND_EVENT) return shard->handlers[envelope->handler].opcode;
    return envelope->kind == KIND_SPAWN || envelope->kind == KIND_START ? 0 : envelope->opcode;
}

struct envelope *notice_of(struct shard *shard, struct envelope *envelope, tyd_status reason,
                           uint64_t count) {
    envelope_drop_body(&shard->heap, envelope);
    *envelope = (struct envelope){
        .kind = KIND_NOTICE,
        .to = envelope->from,
        .from = envelope->kind >= KIND_FIRST_FOR_CLIENT ? 0 : envelope->to,
        .opcode = opcode_of(shard, envelope),
        .status = status_on_wire(reason),
        .token = count,
    };
    return envelope;
}

void send_notice(struct shard *shard, struct envelope *envelope, tyd_status reason,
                 uint64_t count) {
    if (envelope->from) {
        dispatch(shard, notice_of(shard, envelope, reason, count));
        return;
    }
    shard_warn(shard, NULL, "opcode %u from outside any actor did not reach %" PRIu64 ": %s",
               opcode_of(shard, envelope), envelope->to, tyd_status_text(reason));
    envelope_free(shard, envelope);
}

void bounce_as_notice(struct shard *shard, struct envelope *envelope, tyd_status reason) {
    send_notice(shard, envelope, count_undelivered(shard, reason), 1);
}

void notice_bounce(struct shard *shard, struct envelope *notice, tyd_status reason) {
    /* A last word to a client that has gone, from an actor that has too, is no fault. */
    if (notice->from || notice->status != TYD_NOT_FOUND)
        shard_warn(shard, NULL,
                   "opcode %u from %" PRIu64 ", which has stopped, did not reach %" PRIu64 ": %s",
                   notice->opcode, notice->to, notice->from, tyd_status_text(notice->status));
    envelope_free(shard, notice);
}
