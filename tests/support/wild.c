/* What the chaos module's actors also do in a wild run: await, publish, watch and fail. */
#include <string.h>

#include "support/imp.h"

enum { TOPICS = 3 };

static tyd_topic any_topic(tyd_ctx *ctx) {
    return tyd_topic_of(OP_TELL, 1 + tyd_random(ctx, TOPICS));
}

static void publish(tyd_ctx *ctx, imp *self) {
    if (self->chaos->anchors_subscribed < CHAOS_ANCHORS) return;
    letter mail;
    tyd_bytes body = write_letter(ctx, self, &mail, (tyd_actor){0});
    mail.is_event = true;
    mail.is_from_anchor = self->is_anchor;
    tyd_status status = tyd_publish(ctx, self->is_anchor ? ANCHORS_TOPIC : any_topic(ctx), body);
    PROMISE(self->chaos, status == TYD_OK || status == TYD_FULL);
    if (status == TYD_OK && self->is_anchor) self->chaos->anchor_sent += CHAOS_ANCHORS;
}

static void watch(tyd_ctx *ctx, imp *self, tyd_actor peer) {
    if (self->watch.bits) PROMISE(self->chaos, tyd_watch_cancel(ctx, self->watch) == TYD_OK);
    self->watched = peer;
    tyd_watch_start(ctx, peer, OP_ENDED, &self->watch);
}

tyd_status on_ended(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    imp *self = state;
    PROMISE(self->chaos, self->watch.bits && msg->sender.bits == self->watched.bits); /* 3 */
    self->watch.bits = 0;
    return TYD_OK;
}

void act_wildly(tyd_ctx *ctx, imp *self, tyd_actor peer) {
    uint64_t choice = tyd_random(ctx, 100);
    if (choice < 60) {
        letter mail;
        tyd_actor to = choice < 30 ? tyd_self(ctx) : peer;
        tyd_bytes body = write_letter(ctx, self, &mail, to);
        mail.is_from_anchor = self->is_anchor;
        tyd_status status = tyd_send(ctx, to, OP_WAIT, body);
        count_sent(self, status);
        self->chaos->anchor_sent += status == TYD_OK && self->is_anchor;
    } else if (choice < 75) {
        publish(ctx, self);
    } else if (choice < 85) {
        tyd_topic topic = any_topic(ctx);
        if (tyd_subscribe(ctx, topic, OP_TELL) == TYD_EXISTS) tyd_unsubscribe(ctx, topic);
    } else if (choice < 95 || self->is_anchor || !self->has_started) {
        watch(ctx, self, peer);
    } else {
        tyd_fail(ctx, TYD_REFUSED);
    }
}

tyd_status mirror(tyd_job *job, tyd_bytes input) {
    return tyd_job_reply(job, input);
}

static void wait_somehow(tyd_ctx *ctx, imp *self) {
    tyd_actor peer = self->peers[tyd_random(ctx, PEERS)];
    tyd_duration timeout = TYD_MS(1 + tyd_random(ctx, 5));
    letter mail;
    tyd_bytes body = write_letter(ctx, self, &mail, peer), reply = body;
    tyd_time began = tyd_now(ctx);
    tyd_status status;

    self->chaos->waits_begun++;
    self->is_waiting = true;
    uint64_t choice = tyd_random(ctx, 100);
    if (choice < 45) {
        status = tyd_call_within(ctx, peer, choice < 30 ? OP_WAIT : OP_ASK, body, timeout, &reply);
    } else if (choice < 60 && !self->is_anchor) { /* a timeout leaves it unknown whether it went */
        status = tyd_send_waiting(ctx, peer, OP_TELL, body, timeout);
    } else if (choice < 75) {
        status = tyd_work_call(ctx, "mirror", body, timeout, &reply);
    } else if (choice < 90) {
        status = tyd_sleep(ctx, timeout);
        PROMISE(self->chaos, status == TYD_CANCELLED || tyd_now(ctx) >= began + timeout); /* 4 */
    } else {
        status = choice < 97 ? tyd_drain(ctx, peer, timeout) : tyd_drain_all(ctx, timeout);
    }
    self->is_waiting = false;
    self->chaos->waits_ended++;

    PROMISE(self->chaos, status != TYD_CANNOT_AWAIT && status != TYD_INVALID);
    PROMISE(self->chaos, status != TYD_TIMEOUT || tyd_now(ctx) >= began + timeout);
    if (status != TYD_OK) return;
    PROMISE(self->chaos,
            reply.size == body.size && memcmp(reply.data, body.data, body.size) == 0); /* 3 */
}

tyd_status on_wait(tyd_ctx *ctx, void *state, const tyd_msg *msg) {
    imp *self = state;
    read_letter(ctx, self, msg);
    while (tyd_random(ctx, 3) > 0 && atomic_fetch_sub(&self->chaos->actions_left, 1) > 0) {
        wait_somehow(ctx, self);
    }
    act(ctx, self);
    return tyd_reply(ctx, msg, msg->body);
}

void stop_slowly(tyd_ctx *ctx, void *state) {
    imp *self = state;
    PROMISE(self->chaos, !self->is_waiting);
    if (self->chaos->is_wild && atomic_fetch_sub(&self->chaos->actions_left, 1) > 0)
        wait_somehow(ctx, self);
}
