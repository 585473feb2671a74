/* Hello, resume, acknowledge and goodbye. */
#include <stdlib.h>

#include "wire.h"

TestSuite(resume, .fini = close_stage, .timeout = 120);

enum { OP_NEWS = 1500, TOKEN_AT = 10 };

typedef struct {
    uint8_t bytes[TOKEN_SIZE];
} token;

static tyd_client id_of(token held) {
    tyd_reader reader = tyd_reader_of(TYD_BODY(held));
    return (tyd_client){tyd_read_u64(&reader)};
}

static tyd_sim_client *greet(token *given) {
    tyd_sim_client *client = connect_client();
    send_frame(client, OP_HELLO, 1, tyd_bytes_of("\0\1", 2));
    tyd_frame reply;
    for (advance_ms(0); tyd_sim_receive(client, &reply) != TYD_OK;) advance_ms(1);
    OK(reply.status);
    EXPECT(reply.body.size, TOKEN_AT + TOKEN_SIZE);
    memcpy(given, (const char *)reply.body.data + TOKEN_AT, TOKEN_SIZE);
    return client;
}

static uint32_t attempts;

/* With a token, it is the next attempt to resume. */
static void send_count(tyd_sim_client *client, uint16_t opcode, const token *held,
                       uint64_t received) {
    uint8_t body[RESUME_SIZE];
    tyd_writer writer = tyd_writer_of(body, sizeof body);
    if (held) tyd_write_bytes(&writer, TYD_BODY(*held));
    if (held) tyd_write_u32(&writer, ++attempts);
    tyd_write_u64(&writer, received);
    send_frame(client, opcode, 1, tyd_written(&writer));
}

/* The frames that the server has taken, or a status made negative. */
static int64_t count_in(tyd_frame reply) {
    tyd_reader body = tyd_reader_of(reply.body);
    return reply.status == TYD_OK ? tyd_read_i64(&body) : -reply.status;
}

static int64_t come_back(tyd_sim_client *client, token held, uint64_t received) {
    send_count(client, OP_RESUME, &held, received);
    return count_in(next_frame(client));
}

static void push(token to, int64_t value) {
    AS(stage.director) OK(tyd_client_push(ctx, id_of(to), OP_NEWS, NUMBER(value)));
}

Test(resume, a_client_gets_back_its_actor_its_groups_and_what_it_missed_on_any_core) {
    for (uint32_t cores = 1; cores <= 3; close_stage(), cores++) {
        OPEN_STAGE(.cores = cores);
        token held;
        tyd_sim_client *first = greet(&held);
        OK(call(first, OP_SESSION_ECHO, TYD_NO_BODY));
        send_frame(first, OP_SESSION_KEEP, 9, TYD_NO_BODY);
        AS(stage.director) OK(tyd_group_join(ctx, tyd_group_of(1500, 1), id_of(held)));
        entry kept = *last_entry();
        push(held, 1); /* it is sent, but never read */
        follow_lives();
        tyd_sim_disconnect(first);
        advance_ms(29000);
        push(held, 2);
        AS(kept.actor) OK(tyd_request_answer(ctx, kept.kept, 1234, TYD_NO_BODY));

        tyd_sim_client *second = connect_client();
        EXPECT(come_back(second, held, 1), 2);
        expect_push(second, OP_NEWS, 1);
        expect_push(second, OP_NEWS, 2);
        tyd_frame answer = next_frame(second);
        cr_assert(answer.request == 9 && answer.status == 1234);
        advance_ms(29000);
        AS(stage.director) OK(tyd_group_broadcast(ctx, tyd_group_of(1500, 1), OP_NEWS, NUMBER(3)));
        expect_push(second, OP_NEWS, 3);
        EXPECT_JOURNAL(LIFE(0, DROPPED, TYD_PARTED_LOST), LIFE(29000, RESUMED, 0));
        stage.hook = NULL;
        OK(call(second, OP_SESSION_ECHO, TYD_NO_BODY));
        EXPECT(last_entry()->actor.bits, kept.actor.bits);
        cr_assert(metric("clients") == 1 && metric("clients_away") == 0 &&
                  metric("clients_closed") == 1);
    }
}

Test(resume, after_the_grace_period_it_is_told_so_and_can_start_afresh) {
    OPEN_STAGE(.cores = 2, .limits = &(tyd_limits){.clients = 1});
    token held;
    tyd_sim_client *first = greet(&held);
    OK(call(first, OP_SESSION_ECHO, TYD_NO_BODY));
    follow_lives();
    tyd_sim_finish(first);
    advance_ms(30000);
    EXPECT_JOURNAL(LIFE(0, DROPPED, TYD_PARTED_LOST), LIFE(30000, DISCONNECTED, TYD_PARTED_LOST));
    EXPECT(metric("actors"), 1);
    tyd_sim_client *second = connect_client();
    EXPECT(come_back(second, held, 1), -TYD_NOT_FOUND);
    OK(call(second, OP_HELLO, tyd_bytes_of("\0\7later", 7)));
}

static void expect_clock(tyd_frame reply, size_t at, tyd_wall_time expected) {
    tyd_reader body = tyd_reader_of(reply.body);
    tyd_read_bytes(&body, at);
    EXPECT(tyd_read_i64(&body), expected);
    OK(tyd_reader_finish(&body));
    AS(stage.director) EXPECT(tyd_wall_now(ctx), expected);
}

Test(resume, from_version_2_each_reply_ends_with_the_wall_clock_that_game_code_sees) {
    OPEN_STAGE(.cores = 2);
    tyd_sim_set_wall_time(stage.sim, TYD_SEC(1000));
    tyd_sim_client *first = connect_client();
    send_frame(first, OP_HELLO, 1, tyd_bytes_of("\0\7", 2));
    tyd_frame reply = next_frame(first);
    EXPECT(memcmp(reply.body.data, "\0\3", 2), 0);
    token held;
    memcpy(&held, (const char *)reply.body.data + TOKEN_AT, TOKEN_SIZE);
    expect_clock(reply, TOKEN_AT + TOKEN_SIZE, TYD_SEC(1000));

    advance_ms(2000);
    send_count(first, OP_ACKNOWLEDGE, NULL, 0);
    expect_clock(next_frame(first), sizeof(uint64_t), TYD_SEC(1002));

    tyd_sim_set_wall_time(stage.sim, TYD_SEC(500));
    tyd_sim_client *second = connect_client();
    send_count(second, OP_RESUME, &held, 0);
    expect_clock(next_frame(second), sizeof(uint64_t), TYD_SEC(500));
}

Test(resume, a_wrong_token_or_count_takes_nothing_from_the_client) {
    OPEN_STAGE(.cores = 2);
    token held;
    tyd_sim_client *owner = greet(&held), *thief = connect_client();
    for (size_t i = 0; i < TOKEN_SIZE; i++) {
        token guess = held;
        guess.bytes[i] ^= 0x40;
        EXPECT(come_back(thief, guess, 0), -TYD_NOT_FOUND);
    }
    EXPECT(come_back(thief, held, 1), -TYD_INVALID);
    EXPECT(come_back(owner, held, 0), -TYD_INVALID);
    EXPECT(call(thief, OP_RESUME, TYD_BODY(held)), TYD_BAD_SIZE);
    EXPECT(call(thief, OP_ACKNOWLEDGE, NUMBER(0)), TYD_INVALID);
    EXPECT(call(thief, OP_HELLO, tyd_bytes_of("\0\0", 2)), TYD_UNSUPPORTED);
    EXPECT(call(owner, OP_HELLO, tyd_bytes_of("\0\1", 2)), TYD_INVALID);
    EXPECT(call(owner, OP_ACKNOWLEDGE, NUMBER(1)), TYD_INVALID);
    OK(call(owner, OP_PING, TYD_NO_BODY));
}

Test(resume, a_connection_that_the_server_thought_alive_is_replaced) {
    OPEN_STAGE(.cores = 2, .limits = &(tyd_limits){.clients = 2});
    token held;
    tyd_sim_client *old = greet(&held);
    for (int i = 0; i < 5; i++) {
        tyd_sim_client *newer = connect_client();
        EXPECT(come_back(newer, held, 0), 0);
        expect_goodbye(old, TYD_PARTED_REPLACED, TYD_OK);
        old = newer;
    }
    EXPECT(metric("clients"), 1);
}

Test(resume, an_attempt_that_a_later_one_has_overtaken_changes_nothing) {
    OPEN_STAGE(.cores = 2);
    token held;
    tyd_sim_disconnect(greet(&held));
    tyd_sim_client *late = connect_client(), *good = connect_client();
    attempts = 1;
    EXPECT(come_back(good, held, 0), 0);
    attempts = 0;
    EXPECT(come_back(late, held, 0), -TYD_CONFLICT);
    EXPECT(come_back(late, held, 0), -TYD_CONFLICT);

    OK(call(good, OP_PING, TYD_NO_BODY));
    send_count(good, OP_ACKNOWLEDGE, NULL, 1);
    EXPECT(count_in(next_frame(good)), 1);
    EXPECT(come_back(late, held, 0), -TYD_CONFLICT);
    OK(call(good, OP_PING, TYD_NO_BODY));
    EXPECT(metric("clients_resumed"), 1);
}

static const tyd_limits one_seat[] = {
    {.clients = 1}, {.address_clients = 1}, {.clients = 1, .address_clients = 1}};

#define WITH_ONE_SEAT \
    for (const tyd_limits *limits = one_seat; limits < one_seat + 3; close_stage(), limits++)

static bool is_turned_away(uint16_t opcode, tyd_bytes body) {
    tyd_sim_client *newcomer = connect_client();
    if (!is_closed(newcomer)) send_frame(newcomer, opcode, 1, body);
    return is_closed(newcomer) && has_no_frame(newcomer);
}

Test(resume, a_client_that_holds_the_last_seat_can_come_back_to_it) {
    WITH_ONE_SEAT {
        OPEN_STAGE(.cores = 2, .limits = limits);
        token held;
        tyd_sim_client *line = greet(&held);
        for (int i = 0; i < 100; i++) {
            if (i % 2) tyd_sim_disconnect(line);
            advance_ms(0);
            EXPECT(come_back(line = connect_client(), held, 0), 0);
            cr_assert(is_turned_away(OP_PING, TYD_NO_BODY));
            cr_assert(is_turned_away(OP_HELLO, tyd_bytes_of("\0\1", 2)));
        }
        EXPECT(metric("limit_clients") + metric("limit_address_clients"), 200);
        advance_ms(20000);
        OK(call(line, OP_PING, TYD_NO_BODY));
        send_frame(line, OP_GOODBYE, 0, TYD_NO_BODY);
        advance_ms(0);
        OK(call(connect_client(), OP_PING, TYD_NO_BODY));
        cr_assert(is_closed(connect_client()));
    }
}

Test(resume, spare_seats_are_few_and_brief_and_allow_one_try) {
    WITH_ONE_SEAT {
        OPEN_STAGE(.cores = 2, .limits = limits);
        token held, wrong;
        greet(&held);
        tyd_sim_client *waiting[4];
        for (size_t i = 0; i < 4; i++) waiting[i] = connect_client();
        cr_assert(is_closed(connect_client()));

        wrong = held;
        wrong.bytes[TOKEN_SIZE - 1] ^= 1;
        EXPECT(come_back(waiting[0], wrong, 0), -TYD_NOT_FOUND);
        cr_assert(is_closed(waiting[0]));
        advance_ms(9999);
        cr_assert_not(is_closed(waiting[1]));
        advance_ms(1);
        EXPECT(metric("limit_frame_timeout"), 3);
        EXPECT(come_back(connect_client(), held, 0), 0);
    }
}

Test(resume, the_first_to_have_dropped_gives_its_seat_to_a_new_client) {
    OPEN_STAGE(.limits = &(tyd_limits){.clients = 3});
    token held[4];
    for (size_t i = 0; i < 4; i++) tyd_sim_disconnect(greet(&held[i]));
    advance_ms(0);
    EXPECT(metric("clients_away"), 3);
    EXPECT(metric("limit_clients"), 1);
    tyd_sim_client *late = connect_client();
    EXPECT(come_back(late, held[0], 0), -TYD_NOT_FOUND);
    EXPECT(come_back(late, held[1], 0), 0);
}

Test(resume, dropped_clients_of_any_core_make_way_for_a_full_house) {
    OPEN_STAGE(.cores = 3, .limits = &(tyd_limits){.clients = 30});
    token held;
    for (size_t i = 0; i < 100; i++, advance_ms(0)) tyd_sim_disconnect(greet(&held));
    EXPECT(metric("clients_away"), 30);
    for (size_t i = 1; i <= 30; i++) {
        greet(&held);
        EXPECT(metric("clients_away"), 30 - i);
    }
}

Test(resume, one_address_has_no_more_dropped_clients_than_seats) {
    OPEN_STAGE(.cores = 2, .limits = &(tyd_limits){.address_clients = 2});
    token held[5];
    for (size_t i = 0; i < 5; i++, advance_ms(0)) tyd_sim_disconnect(greet(&held[i]));
    EXPECT(metric("clients_away"), 2);
    for (size_t i = 0; i < 2; i++) EXPECT(come_back(connect_client(), held[i], 0), 0);
}

Test(resume, dropped_clients_keep_only_so_much_and_those_with_most_go_first) {
    enum { BOUND = 1 << 20 };
    static const char news[60000];
    OPEN_STAGE(.limits = &(tyd_limits){.dropped_bytes = BOUND});
    token light, heavy;
    tyd_sim_disconnect(greet(&light));
    push(light, 1);
    for (size_t i = 0; i < 100; i++) {
        tyd_sim_client *client = greet(&heavy);
        if (i % 2) OK(call(client, OP_PING, TYD_BODY(news)));
        AS(stage.director) OK(tyd_group_join(ctx, tyd_group_of(OP_NEWS, 0), id_of(heavy)));
        tyd_sim_disconnect(client);
        advance_ms(0);
        cr_assert_leq(metric("dropped_bytes"), BOUND);
    }
    AS(stage.director) {
        OK(tyd_group_broadcast(ctx, tyd_group_of(OP_NEWS, 0), OP_NEWS, TYD_BODY(news)));
        cr_assert_leq(metric("dropped_bytes"), BOUND);
    }
    EXPECT(metric("clients_away") + metric("limit_dropped_bytes"), 101);
    cr_assert_lt(metric("clients_away"), 20);
    tyd_sim_client *back = connect_client();
    EXPECT(come_back(back, light, 0), 0);
    expect_push(back, OP_NEWS, 1);
    advance_ms(30000);
    EXPECT(metric("dropped_bytes"), 0);
}

Test(resume, one_that_is_closed_as_slow_ends_at_once) {
    static const char block[60000];
    OPEN_STAGE();
    token held;
    tyd_sim_client *deaf = greet(&held);
    follow_lives();
    while (!is_closed(deaf)) send_frame(deaf, OP_PING, 1, TYD_BODY(block));
    EXPECT_JOURNAL(LIFE(0, DISCONNECTED, TYD_PARTED_SLOW));
    EXPECT(metric("clients_away"), 0);
}

Test(resume, one_that_has_missed_more_than_is_kept_is_refused) {
    OPEN_STAGE(.limits = &(tyd_limits){.resume_bytes = 60}); /* three pushes */
    token held;
    greet(&held);
    for (int64_t i = 0; i < 5; i++) push(held, i);
    tyd_sim_client *second = connect_client();
    EXPECT(come_back(second, held, 2), 0);
    expect_push(second, OP_NEWS, 2);
    push(held, 5);
    EXPECT(come_back(connect_client(), held, 2), -TYD_LIMIT);
    EXPECT(come_back(connect_client(), held, 6), -TYD_NOT_FOUND);

    tyd_sim_disconnect(greet(&held));
    advance_ms(0);
    for (int64_t i = 0; i < 3; i++) push(held, i);
    EXPECT(metric("clients_away"), 1);
    push(held, 3);
    EXPECT(metric("clients_away"), 0);
    EXPECT(metric("limit_resume_bytes"), 2);
}

Test(resume, a_goodbye_a_kick_or_a_shutdown_leaves_nothing_to_resume) {
    OPEN_STAGE(.cores = 2);
    token leaver, rogue, absent, last;
    tyd_sim_client *client = greet(&leaver);
    send_frame(client, OP_SESSION_ECHO, 3, TYD_NO_BODY);
    send_frame(client, OP_GOODBYE, 0, TYD_NO_BODY);
    EXPECT(next_frame(client).request, 3);
    expect_goodbye(client, TYD_PARTED_BY_CHOICE, TYD_OK);
    EXPECT(come_back(connect_client(), leaver, 1), -TYD_NOT_FOUND);

    tyd_sim_disconnect(greet(&rogue));
    advance_ms(0);
    AS(stage.director) OK(tyd_client_kick(ctx, id_of(rogue), TYD_REFUSED));
    EXPECT(come_back(connect_client(), rogue, 0), -TYD_NOT_FOUND);

    tyd_sim_disconnect(greet(&absent));
    client = greet(&last);
    follow_lives();
    OK(tyd_runtime_stop(stage.runtime, NULL));
    EXPECT_JOURNAL(LIFE(0, DISCONNECTED, TYD_PARTED_SHUTDOWN));
    expect_goodbye(client, TYD_PARTED_SHUTDOWN, TYD_OK);
}

/* Sends the numbers from 0 to be echoed, and expects them back, through any number of drops. */
typedef struct {
    tyd_sim_client *line;
    token held;
    int64_t sent;
    int64_t received;
    bool is_resuming;
} traveller;

static void send_number(const traveller *self, int64_t number) {
    send_frame(self->line, OP_SESSION_ECHO, (uint32_t)number + 1, NUMBER(number));
}

static void take_frames(traveller *self, unsigned most) {
    for (tyd_frame frame; most-- > 0 && tyd_sim_receive(self->line, &frame) == TYD_OK;) {
        OK(frame.status);
        if (frame.opcode == OP_SESSION_ECHO) EXPECT(frame.request, ++self->received);
        if (frame.opcode != OP_RESUME) continue;
        for (int64_t i = count_in(frame); i < self->sent; i++) send_number(self, i);
        self->is_resuming = false;
    }
}

static void wander(traveller *self, unsigned *random) {
    take_frames(self, rand_r(random) % 8);
    int deed = rand_r(random) % 10;
    if (deed == 0 && !self->is_resuming) {
        if (rand_r(random) % 2) tyd_sim_disconnect(self->line);
        OK(tyd_sim_connect(stage.sim, &self->line));
        send_count(self->line, OP_RESUME, &self->held, (uint64_t)self->received);
        self->is_resuming = true;
    } else if (deed == 1 && !self->is_resuming) {
        send_count(self->line, OP_ACKNOWLEDGE, NULL, (uint64_t)self->received);
    } else if (self->is_resuming) {
        self->sent++;
    } else {
        send_number(self, self->sent++);
    }
}

Test(resume, through_random_drops_and_stalls_each_frame_is_handled_and_answered_once) {
    enum { TRAVELLERS = 5 };
    for (unsigned seed = 1; seed <= 100; close_stage(), seed++) {
        OPEN_STAGE(.seed = seed, .cores = 1 + seed % 4, .stalls = TYD_MS(seed % 3));
        unsigned random = seed;
        traveller all[TRAVELLERS] = {0};
        for (size_t i = 0; i < TRAVELLERS; i++) all[i].line = greet(&all[i].held);
        for (int round = 0; round < 1000; round++) {
            wander(&all[round % TRAVELLERS], &random);
            if (rand_r(&random) % 8 == 0) advance_ms(rand_r(&random) % 3);
        }
        int64_t total = 0;
        for (traveller *each = all; each < all + TRAVELLERS; total += each++->sent) {
            for (int i = 0; i < 10; i++, advance_ms(20)) take_frames(each, UINT32_MAX);
            cr_assert_eq(each->received, each->sent, "seed %u", seed);
        }
        EXPECT(stage.entries, total);
        EXPECT(metric("clients"), TRAVELLERS);
    }
}
