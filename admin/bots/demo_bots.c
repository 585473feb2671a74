/* Connects the bots, gives each its turns, and checks what the server answers. */
#include "bots/demo_bots.h"

#include <stdio.h>

#include "base/clock.h"
#include "bots/arena_tactics.h"
#include "bots/connection.h"
#include "support/must.h"
#include "support/report.h"

/* The rest of each realm's seats are left for people. */
enum { BOTS_IN_REALM = 25 };

#define BEAT TYD_MS(20)
#define TURN TYD_MS(400)
#define PATIENCE TYD_SEC(20)

typedef struct {
    bot_connection connection;
    demo_bots *all;
    size_t number;
    tyd_time acts_at;
    tyd_time leaves_at;
    tyd_time asked_at; /* or 0 if nothing is open */
    view world;
    plans plans;
} bot;

struct demo_bots {
    connection_group group;
    tyd_time now;
    bool has_reported;
    last_push last_push;
    demo_bots_figures figures;
    size_t most;
    size_t count;
    bot bots[];
};

static tyd_time some_time_in(demo_bots *all, tyd_duration least, tyd_duration most) {
    return all->now + least +
           (tyd_duration)random_below(&all->group.random, (uint64_t)(most - least));
}

static void leave(bot *self, tyd_duration away) {
    connection_close(&self->connection);
    self->acts_at = some_time_in(self->all, away, 4 * away);
}

static void on_failure(bot_connection *own, const char *why) {
    bot *self = CONTAINER_OF(own, bot, connection);
    if (!self->all->has_reported)
        report("a bot failed, and later failures are not shown: bot-%zu: %s", self->number, why);
    self->all->has_reported = true;
    self->all->figures.failures++;
    leave(self, TYD_SEC(10));
}

/* It has one request open at a time, so they can share an id. */
static void ask(bot *self, uint16_t opcode, const ProtobufCMessage *request) {
    uint8_t body[2 * LIMIT__LINE_BYTES];
    CHECK(protobuf_c_message_get_packed_size(request) <= sizeof body);
    self->asked_at = self->all->now;
    connection_send(&self->connection, opcode, 1,
                    tyd_bytes_of(body, protobuf_c_message_pack(request, body)));
}

static void on_open(bot_connection *own) {
    bot *self = CONTAINER_OF(own, bot, connection);
    char name[LIMIT__NAME_BYTES + 1];
    snprintf(name, sizeof name, "bot-%zu", self->number);
    LogInRequest request = LOG_IN_REQUEST__INIT;
    request.name = name;
    request.realm = (uint32_t)(1 + (self->number - 1) / BOTS_IN_REALM);
    ask(self, CHARACTER_LOG_IN_OPCODE, &request.base);
}

static void on_frame(bot_connection *own, frame_header header, tyd_bytes body) {
    bot *self = CONTAINER_OF(own, bot, connection);
    bool is_refusal =
        header.status >= TYD_FIRST_GAME_STATUS && header.opcode != CHARACTER_LOG_IN_OPCODE;
    if (header.request) {
        histogram_record(&self->all->figures.reply_times,
                         (uint64_t)(clock_monotonic() - self->asked_at));
        self->asked_at = 0;
    }
    char why[100];
    if (header.status == TYD_UNKNOWN_OPCODE) {
        on_failure(own, "the server does not run the arena; give --bots 0 to run without bots");
    } else if (header.status != TYD_OK && !is_refusal) {
        snprintf(why, sizeof why, "opcode %u was answered with status %u (%s)", header.opcode,
                 header.status, tyd_status_name(header.status));
        on_failure(own, why);
    } else if (!header.request &&
               !view_take(&self->world, &self->all->last_push, header.opcode, body)) {
        snprintf(why, sizeof why, "a push with opcode %u is malformed", header.opcode);
        on_failure(own, why);
    }
}

static void join(bot *self) {
    self->world = (view){0};
    self->asked_at = self->all->now;
    self->leaves_at = some_time_in(self->all, TYD_SEC(10), TYD_MINUTES(6));
    connection_connect(&self->connection, &self->all->group);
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
    } else if (self->asked_at) {
        if (all->now - self->asked_at > PATIENCE)
            on_failure(&self->connection, "no answer came in 20 s");
    } else if (all->now >= self->leaves_at) {
        leave(self, TYD_SEC(5));
    } else {
        play(self);
    }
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

tyd_status demo_bots_create(const char *address, size_t most, int stop_fd, demo_bots **made,
                            tyd_error *error) {
    connection_group_def def = {.on_open = on_open, .on_frame = on_frame, .on_failure = on_failure};
    TYD_TRY(endpoint_parse(address, &def.server, error));
    demo_bots *self = must_allocate(1, sizeof *self + most * sizeof *self->bots);
    self->most = most;
    tyd_status status = connection_group_open(&self->group, &def, stop_fd, error);
    if (status == TYD_OK) {
        *made = self;
    } else {
        free(self);
    }
    return status;
}

void demo_bots_destroy(demo_bots *self) {
    for (size_t i = 0; i < self->count; i++) connection_close(&self->bots[i].connection);
    connection_group_close(&self->group);
    last_push_forget(&self->last_push);
    free(self);
}

void demo_bots_add(demo_bots *self, size_t count, tyd_duration over) {
    CHECK(count <= self->most - self->count);
    tyd_time now = clock_monotonic();
    for (size_t i = 0; i < count; i++, self->count++) {
        tyd_time joins_at = now + over / (int64_t)count * (int64_t)i;
        self->bots[self->count] =
            (bot){.all = self, .number = self->count + 1, .acts_at = joins_at};
    }
}

const demo_bots_figures *demo_bots_play(demo_bots *self, tyd_duration length) {
    self->figures = (demo_bots_figures){0};
    self->now = clock_monotonic();
    for (tyd_time end = time_after(self->now, length); self->now < end && !self->group.is_stopped;)
        play_beat(self);
    for (const bot *each = self->bots; each < self->bots + self->count; each++)
        self->figures.playing += each->connection.state == CONNECTION_OPEN && each->world.own.id;
    return &self->figures;
}
