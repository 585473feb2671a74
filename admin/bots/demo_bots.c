/* Connects the bots, gives each its turns, and checks what the server answers. */
#include "bots/demo_bots.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "bots/arena_tactics.h"
#include "bots/keyring.h"
#include "bots/session.h"
#include "common/error.h"
#include "support/must.h"
#include "support/report.h"
#include "tickyard/accounts.tyd.h"

/* The rest of each realm's seats are left for people. */
enum { BOTS_IN_REALM = 25 };

#define BEAT TYD_MS(20)
#define TURN TYD_MS(400)
#define PATIENCE TYD_SEC(20)

typedef struct {
    bot_connection connection;
    bot_session session;
    demo_bots *all;
    size_t number;
    size_t node; /* that it logs in at */
    tyd_time acts_at;
    tyd_time leaves_at;
    tyd_time asked_at; /* or 0 if nothing is open */
    tyd_time moved_at;
    view world;
    plans plans;
} bot;

struct demo_bots {
    connection_group group;
    endpoint nodes[DEMO_NODES_MAX];
    size_t node_count;
    keyring keys;
    tyd_time now;
    bool has_reported;
    demo_bots_figures figures;
    size_t most;
    size_t count;
    bot bots[];
};

static tyd_time some_time_in(demo_bots *all, tyd_duration least, tyd_duration most) {
    return all->now + least +
           (tyd_duration)random_below(&all->group.random, (uint64_t)(most - least));
}

static void hang_up(bot *self) {
    bot_session_end(&self->session);
    connection_close(&self->connection);
}

static void leave(bot *self, tyd_duration away) {
    hang_up(self);
    self->acts_at = some_time_in(self->all, away, 4 * away);
}

static void on_failure(bot_connection *own, const char *why) {
    bot *self = CONTAINER_OF(own, bot, connection);
    if (!self->all->has_reported)
        report("a bot failed, and later failures are not shown: bot-%zu: %s", self->number, why);
    self->all->has_reported = true;
    self->all->figures.failures++;
    self->node = (self->node + 1) % self->all->node_count;
    leave(self, self->all->node_count > 1 ? TYD_MS(500) : TYD_SEC(10));
}

static void ask(bot *self, uint16_t opcode, const ProtobufCMessage *request) {
    uint8_t body[SESSION_BODY_MAX];
    CHECK(protobuf_c_message_get_packed_size(request) <= sizeof body);
    self->asked_at = self->all->now;
    bot_session_ask(&self->session, opcode,
                    tyd_bytes_of(body, protobuf_c_message_pack(request, body)));
}

static void on_open(bot_connection *own) {
    bot_session_introduce(&CONTAINER_OF(own, bot, connection)->session, own);
}

/* A guest needs no password's hash, which would make a thousand bots slow to start. */
static void log_in(bot *self) {
    Accounts__Token request = ACCOUNTS__TOKEN__INIT;
    request.token = keyring_get(&self->all->keys, self->number - 1);
    ask(self,
        request.token[0] ? ACCOUNTS_LOG_IN_WITH_TOKEN_OPCODE : ACCOUNTS_LOG_IN_AS_GUEST_OPCODE,
        &request.base);
}

static void enter(bot *self, tyd_bytes reply) {
    Accounts__Session *session = accounts__session__unpack(NULL, reply.size, reply.data);
    if (session) keyring_set(&self->all->keys, self->number - 1, session->token);
    accounts__session__free_unpacked(session, NULL);
    EnterRequest request = ENTER_REQUEST__INIT;
    request.realm = (uint32_t)(1 + (self->number - 1) / BOTS_IN_REALM);
    ask(self, CHARACTER_ENTER_OPCODE, &request.base);
}

/* The token has expired, is another store's, or is damaged. */
static bool is_token_refused(frame_header header) {
    return header.opcode == ACCOUNTS_LOG_IN_WITH_TOKEN_OPCODE &&
           (header.status == ACCOUNTS__REFUSAL__BAD_TOKEN || header.status == TYD_INVALID);
}

static void take_game_frame(bot *self, frame_header header, tyd_bytes body) {
    bot_connection *own = &self->connection;
    bool is_login = header.opcode == ACCOUNTS_LOG_IN_WITH_TOKEN_OPCODE ||
                    header.opcode == ACCOUNTS_LOG_IN_AS_GUEST_OPCODE;
    bool is_refusal = header.status >= TYD_FIRST_SERVICE_STATUS && !is_login &&
                      header.opcode != CHARACTER_ENTER_OPCODE;
    if (header.request) {
        histogram_record(&self->all->figures.reply_times,
                         (uint64_t)(clock_monotonic() - self->asked_at));
        self->asked_at = 0;
    }
    char why[100];
    if (header.status == TYD_UNKNOWN_OPCODE) {
        on_failure(own, "the server does not run the arena; give --bots 0 to run without bots");
    } else if (is_token_refused(header)) {
        keyring_set(&self->all->keys, self->number - 1, "");
        log_in(self);
    } else if (header.status != TYD_OK && !is_refusal) {
        snprintf(why, sizeof why, "opcode %u was answered with status %u (%s)", header.opcode,
                 header.status, tyd_status_name(header.status));
        on_failure(own, why);
    } else if (is_login) {
        enter(self, body);
    } else if (!view_take(&self->world, header.opcode, body)) {
        snprintf(why, sizeof why, "a frame with opcode %u is malformed", header.opcode);
        on_failure(own, why);
    } else if (header.opcode == TYD_OP_VIEW && self->world.mirror.must_answer) {
        bot_session_send(&self->session, TYD_OP_VIEW_ANSWER, TYD_BODY(self->world.mirror.answer));
    }
}

static void on_frame(bot_connection *own, frame_header header, tyd_bytes body) {
    bot *self = CONTAINER_OF(own, bot, connection);
    tyd_error why;
    switch (bot_session_take(&self->session, header, body, &why)) {
    case SESSION_FRAME: take_game_frame(self, header, body); break;
    case SESSION_BEGUN: log_in(self); break;
    case SESSION_ENDED: on_failure(own, why.message); break;
    case SESSION_QUIET: self->moved_at = self->all->now; break;
    }
}

static void join(bot *self) {
    view_start(&self->world);
    self->asked_at = self->all->now;
    self->leaves_at = some_time_in(self->all, TYD_SEC(10), TYD_MINUTES(6));
    connection_connect_to(&self->connection, &self->all->group, &self->all->nodes[self->node]);
}

static void play(bot *self) {
    arena_request request;
    uint16_t opcode =
        tactics_choose(&self->plans, &self->world, &self->all->group.random, &request);
    if (opcode) ask(self, opcode, &request.any);
}

static void take_turn(bot *self) {
    demo_bots *all = self->all;
    self->acts_at = some_time_in(all, TURN / 2, 3 * TURN / 2);
    if (self->connection.state == CONNECTION_CLOSED) {
        join(self);
    } else if (self->asked_at || !self->session.is_ready) {
        if (all->now - MAX(self->asked_at, self->moved_at) > PATIENCE)
            on_failure(&self->connection, "no answer came in 20 s");
    } else if (all->now >= self->leaves_at) {
        leave(self, TYD_SEC(5));
    } else {
        play(self);
    }
    bot_session_acknowledge(&self->session);
}

static void play_beat(demo_bots *all) {
    tyd_time end = all->now + BEAT;
    for (bot *each = all->bots; each < all->bots + all->count; each++) {
        if (each->acts_at <= all->now) take_turn(each);
    }
    do {
        connection_group_serve(&all->group, end - all->now);
        all->now = clock_monotonic();
    } while (all->now < end && !all->group.is_stopped);
}

static tyd_status read_nodes(demo_bots *self, const char *addresses, tyd_error *error) {
    for (const char *next = addresses, *end;; next = end + 1) {
        if (self->node_count == DEMO_NODES_MAX)
            return FAIL(error, TYD_INVALID, "there may be %d addresses at most", DEMO_NODES_MAX);
        end = strchrnul(next, ',');
        char *address = must_format("%.*s", (int)(end - next), next);
        tyd_status status = endpoint_parse(address, &self->nodes[self->node_count++], error);
        free(address);
        if (status != TYD_OK || *end == '\0') return status;
    }
}

tyd_status demo_bots_create(const char *addresses, size_t most, const char *tokens, int stop_fd,
                            demo_bots **made, tyd_error *error) {
    connection_group_def def = {.on_open = on_open, .on_frame = on_frame, .on_failure = on_failure};
    demo_bots *self = must_allocate(1, sizeof *self + most * sizeof *self->bots);
    self->most = most;
    tyd_status status = read_nodes(self, addresses, error);
    if (status == TYD_OK) status = connection_group_open(&self->group, &def, stop_fd, error);
    if (status == TYD_OK) {
        self->keys = keyring_open(tokens, most);
        *made = self;
    } else {
        free(self);
    }
    return status;
}

void demo_bots_destroy(demo_bots *self) {
    for (size_t i = 0; i < self->count; i++) hang_up(&self->bots[i]);
    connection_group_close(&self->group);
    keyring_close(&self->keys);
    free(self);
}

void demo_bots_add(demo_bots *self, size_t count, tyd_duration over) {
    CHECK(count <= self->most - self->count);
    tyd_time now = clock_monotonic();
    for (size_t i = 0; i < count; i++, self->count++) {
        tyd_time joins_at = now + over / (int64_t)count * (int64_t)i;
        self->bots[self->count] = (bot){.all = self,
                                        .number = self->count + 1,
                                        .node = self->count % self->node_count,
                                        .acts_at = joins_at};
    }
}

const demo_bots_figures *demo_bots_play(demo_bots *self, tyd_duration length) {
    self->figures = (demo_bots_figures){0};
    self->now = clock_monotonic();
    for (tyd_time end = time_after(self->now, length); self->now < end && !self->group.is_stopped;)
        play_beat(self);
    for (const bot *each = self->bots; each < self->bots + self->count; each++)
        self->figures.playing +=
            each->connection.state == CONNECTION_OPEN && view_own(&each->world);
    return &self->figures;
}
