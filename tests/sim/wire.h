/* Pretend clients on the stage. */
#pragma once

#include "stage.h"

static inline tyd_sim_client *connect_client(void) {
    tyd_sim_client *client;
    OK(tyd_sim_connect(stage.sim, &client));
    advance_ms(0);
    return client;
}

static inline void send_frame(tyd_sim_client *client, uint16_t opcode, uint32_t request,
                              tyd_bytes body) {
    OK(tyd_sim_send(client, (tyd_frame){opcode, 0, request, body}));
}

static inline tyd_frame next_frame(tyd_sim_client *client) {
    tyd_frame frame;
    advance_ms(0);
    OK(tyd_sim_receive(client, &frame));
    return frame;
}

static inline tyd_status call(tyd_sim_client *client, uint16_t opcode, tyd_bytes body) {
    send_frame(client, opcode, 5, body);
    tyd_frame reply = next_frame(client);
    cr_assert(reply.opcode == opcode && reply.request == 5);
    return reply.status;
}

static inline bool is_closed(tyd_sim_client *client) {
    advance_ms(0);
    return tyd_sim_write(client, TYD_NO_BODY) == TYD_STOPPED;
}

static inline const entry *last_entry(void) {
    return &stage.journal[stage.entries - 1];
}

/* One that has sent a frame, so that it has an id, and its own actor. */
static inline tyd_sim_client *join_stage(tyd_client *id) {
    tyd_sim_client *client = connect_client();
    OK(call(client, OP_SESSION_ECHO, TYD_NO_BODY));
    *id = last_entry()->msg.client;
    return client;
}

static inline bool has_no_frame(tyd_sim_client *client) {
    advance_ms(0);
    return tyd_sim_receive(client, &(tyd_frame){0}) != TYD_OK;
}

static inline void expect_push(tyd_sim_client *client, uint16_t opcode, int64_t value) {
    tyd_frame frame = next_frame(client);
    EXPECT(frame.opcode, opcode);
    cr_assert(frame.request == 0 && frame.status == 0 && frame.body.size >= sizeof value);
    EXPECT(memcmp(frame.body.data, &value, sizeof value), 0);
}

enum { OP_PING = 1, OP_HELLO, OP_RESUME, OP_ACKNOWLEDGE, OP_GOODBYE };
enum { TOKEN_SIZE = 24, RESUME_SIZE = TOKEN_SIZE + 4 + 8 };

static inline void expect_goodbye(tyd_sim_client *client, tyd_parting parting, tyd_status why) {
    tyd_frame frame = next_frame(client);
    tyd_reader body = tyd_reader_of(frame.body);
    EXPECT(frame.opcode, OP_GOODBYE);
    EXPECT(tyd_read_u16(&body), parting);
    EXPECT(tyd_read_u16(&body), why);
    cr_assert(is_closed(client));
}

static inline int64_t life_entry(const tyd_client_info *info) {
    return 100 * info->event + info->parting;
}

static inline void note_life(tyd_ctx *ctx, const entry *last) {
    if (last->opcode == OP_NOTE) stage.journal[stage.entries - 1].value = life_entry(stage.body);
    if (last->opcode >= OP_SESSION_ECHO && last->opcode < NOTICE) stage.entries--;
}

/* From now on the journal holds clients' events, as LIFE gives them, and none of their frames. */
static inline void follow_lives(void) {
    AS(stage.director) {
        for (int event = TYD_CLIENT_CONNECTED; event <= TYD_CLIENT_DISCONNECTED; event++)
            OK(tyd_subscribe(ctx, tyd_topic_of((uint16_t)event, 0), OP_NOTE));
    }
    stage.entries = 0;
    stage.hook = note_life;
}

#define LIFE(ms, event, parting) \
    { ms, OP_NOTE, 100 * TYD_CLIENT_##event + (parting) }
