/* A KIND_AGAIN has a handler run with a message that is ready made. */
#pragma once

#include "scheduler/mailbox.h"
#include "scheduler/notices.h"

typedef struct {
    alignas(max_align_t) tyd_msg msg;
} again_head;

/* It has a copy of the body. NULL if memory runs out. */
static inline struct envelope *again_new(struct shard *shard, const struct actor *actor,
                                         uint16_t handler, const tyd_msg *msg) {
    struct envelope *self = envelope_new(shard, KIND_AGAIN, actor->id);
    char *body =
        self ? envelope_make_body(&shard->heap, self, sizeof(again_head) + msg->body.size) : NULL;
    if (!body) {
        if (self) envelope_free(shard, self);
        return NULL;
    }
    self->from = msg->sender.bits;
    self->opcode = shard->handlers[handler].opcode;
    self->handler = handler;
    memcpy(body, msg, sizeof *msg);
    if (msg->body.size > 0) memcpy(body + sizeof(again_head), msg->body.data, msg->body.size);
    return self;
}

static inline tyd_msg again_message(const struct envelope *self) {
    const again_head *head = envelope_body(self).data;
    tyd_msg msg = head->msg;
    msg.body.data = head + 1;
    return msg;
}

static inline bool again_is_taken_by(const struct envelope *self, const struct handler *handler) {
    tyd_msg msg = again_message(self);
    return handler->fn && (msg.status != TYD_OK || handler_accepts(handler, msg.body.size));
}

/* From an actor's last life, which may have been on older code. */
static inline tyd_status again_receive(struct shard *shard, struct actor *actor,
                                       struct envelope *self) {
    return again_is_taken_by(self, &shard->handlers[self->handler])
               ? mailbox_receive(shard, actor, self)
               : TYD_UNKNOWN_OPCODE;
}

/* A durable timer that has not fired is still in its record. */
static inline void again_bounce(struct shard *shard, struct envelope *self, tyd_status reason) {
    if (self->opcode == OPCODE_DURABLE_ALARM) {
        envelope_free(shard, self);
    } else {
        bounce_as_notice(shard, self, reason);
    }
}
