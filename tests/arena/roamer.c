/* Speaks as much of the session's protocol as a move needs. */
#include "roamer.h"

#include <tickyard/cluster.h>

enum { OP_HELLO = 2, OP_RESUME = 3, OP_GOODBYE = 5 };

static void connect_with(roamer *self, tyd_sim *node, uint16_t opcode, tyd_bytes body) {
    tyd_cluster_info info;
    OK(tyd_cluster_read(tyd_sim_runtime(node), &info));
    self->node = info.node;
    OK(tyd_sim_connect(node, &self->guest.client));
    OK(tyd_sim_send(self->guest.client, (tyd_frame){opcode, .request = 1, .body = body}));
}

void roamer_connect(roamer *self, tyd_sim *node) {
    static const uint8_t version[] = {0, 3};
    *self = (roamer){0};
    connect_with(self, node, OP_HELLO, TYD_BODY(version));
}

void roamer_resume(roamer *self, tyd_sim *node) {
    uint8_t room[64];
    tyd_writer body = tyd_writer_of(room, sizeof room);
    tyd_write_bytes(&body, TYD_BODY(self->token));
    tyd_write_u32(&body, ++self->attempts);
    tyd_write_u64(&body, self->received);
    connect_with(self, node, OP_RESUME, tyd_written(&body));
}

void roamer_tell(roamer *self, wish what) {
    EXPECT(self->guest.answered, self->guest.asked);
    self->last = what;
    self->guest.asked++;
    self->last_number = self->guest.asked + self->guest.view_answers;
    if (!self->is_sent_on) wish_send(self->guest.client, self->guest.asked, what);
}

static void take_resumption(roamer *self, tyd_frame reply) {
    OK(reply.status);
    tyd_reader body = tyd_reader_of(reply.body);
    self->is_sent_on = false;
    uint64_t taken = tyd_read_u64(&body);
    bool is_lost = taken < self->last_number;
    if (is_lost) wish_send(self->guest.client, self->guest.asked, self->last);
    self->last_number = is_lost ? ++taken : self->last_number;
    self->guest.view_answers = taken - self->guest.asked;
    guest_answer(&self->guest);
}

/* A token begins with the client's id, which has its node. */
static void take_goodbye(roamer *self, tyd_frame goodbye) {
    tyd_reader body = tyd_reader_of(goodbye.body);
    uint16_t parting = tyd_read_u16(&body);
    tyd_read_u16(&body);
    self->guest.client = NULL;
    if (parting != TYD_PARTED_MOVED) {
        self->guest.parting = parting;
        return;
    }
    memcpy(self->token, body.at, TOKEN_SIZE);
    self->node = tyd_actor_node((tyd_actor){tyd_read_u64(&body)});
    self->is_sent_on = true;
}

void roamer_read(roamer *self) {
    while (self->guest.client) {
        tyd_frame frame;
        tyd_status status = tyd_sim_receive(self->guest.client, &frame);
        if (status == TYD_NOT_FOUND) return;
        if (status != TYD_OK) {
            self->is_cut_off = true;
            self->guest.client = NULL;
        } else if (frame.opcode == OP_RESUME) {
            take_resumption(self, frame);
        } else if (frame.opcode == OP_GOODBYE) {
            take_goodbye(self, frame);
        } else if (frame.opcode != OP_HELLO) {
            self->received++;
            OK(guest_take(&self->guest, frame));
        }
    }
}
