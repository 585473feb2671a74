/* Connects the bots, gives each its turns, and checks what the server answers. */
#include "demo/troupe.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "bots/line.h"
#include "common/check.h"
#include "demo/tactics.h"
#include "must.h"
#include "report.h"

/* The rest of each realm's seats are left for people. */
enum { BOTS_IN_REALM = 25, JOINS_A_SECOND = 200 };

#define BEAT TYD_MS(20)
#define TURN TYD_MS(400)
#define PATIENCE TYD_SEC(20)

typedef struct {
    switchboard board;
    tyd_time now;
    bool has_reported;
} troupe;

typedef struct {
    line line;
    troupe *troupe;
    size_t number;
    tyd_time acts_at;
    tyd_time leaves_at;
    tyd_time asked_at; /* or 0 if nothing is open */
    view world;
    plans plans;
} bot;

static tyd_time some_time_in(troupe *all, tyd_duration least, tyd_duration most) {
    return all->now + least +
           (tyd_duration)random_below(&all->board.random, (uint64_t)(most - least));
}

static void leave(bot *self, tyd_duration away) {
    line_close(&self->line);
    self->acts_at = some_time_in(self->troupe, away, 4 * away);
}

static void on_failure(line *own, const char *why) {
    bot *self = CONTAINER_OF(own, bot, line);
    if (!self->troupe->has_reported)
        report("a bot failed, and later failures are not shown: bot-%zu: %s", self->number, why);
    self->troupe->has_reported = true;
    leave(self, TYD_SEC(10));
}

/* It has one request open at a time, so they can share an id. */
static void ask(bot *self, uint16_t opcode, const tyd_writer *body) {
    self->asked_at = self->troupe->now;
    line_send(&self->line, opcode, 1, tyd_written(body));
}

static void on_open(line *own) {
    bot *self = CONTAINER_OF(own, bot, line);
    char name[PLAYER_NAME_MAX + 1];
    snprintf(name, sizeof name, "bot-%zu", self->number);
    uint8_t room[sizeof name + 4];
    tyd_writer out = tyd_writer_of(room, sizeof room);
    tyd_write_text(&out, name);
    tyd_write_u16(&out, (uint16_t)(1 + (self->number - 1) / BOTS_IN_REALM));
    ask(self, OP_LOG_IN, &out);
}

static void on_frame(line *own, frame_header header, tyd_bytes body) {
    bot *self = CONTAINER_OF(own, bot, line);
    bool is_refusal = header.status >= TYD_FIRST_GAME_STATUS && header.opcode != OP_LOG_IN;
    if (header.request) self->asked_at = 0;
    char why[100];
    if (header.status == TYD_UNKNOWN_OPCODE) {
        on_failure(own, "the server does not run the arena; give --bots 0 to run without bots");
    } else if (header.status != TYD_OK && !is_refusal) {
        snprintf(why, sizeof why, "opcode %u was answered with status %u (%s)", header.opcode,
                 header.status, tyd_status_name(header.status));
        on_failure(own, why);
    } else if (!header.request && !view_take(&self->world, header.opcode, body)) {
        snprintf(why, sizeof why, "a push with opcode %u is malformed", header.opcode);
        on_failure(own, why);
    }
}

static void join(bot *self) {
    self->world = (view){0};
    self->asked_at = self->troupe->now;
    self->leaves_at = some_time_in(self->troupe, TYD_SEC(10), TYD_MINUTES(6));
    line_connect(&self->line, &self->troupe->board);
}

static void play(bot *self) {
    uint8_t room[2 + CHAT_LINE_MAX];
    tyd_writer out = tyd_writer_of(room, sizeof room);
    uint16_t opcode = tactics_choose(&self->plans, &self->world, &self->troupe->board.random, &out);
    if (opcode) ask(self, opcode, &out);
}

static void take_turn(bot *self) {
    troupe *all = self->troupe;
    self->acts_at = some_time_in(all, TURN / 2, 3 * TURN / 2);
    if (self->line.state == LINE_CLOSED) {
        join(self);
    } else if (self->asked_at) {
        if (all->now - self->asked_at > PATIENCE) on_failure(&self->line, "no answer came in 20 s");
    } else if (all->now >= self->leaves_at) {
        leave(self, TYD_SEC(5));
    } else {
        play(self);
    }
}

static void play_beat(troupe *all, bot *bots, size_t count) {
    tyd_time end = all->now + BEAT;
    for (size_t i = 0; i < count; i++) {
        if (bots[i].acts_at <= all->now) take_turn(&bots[i]);
    }
    do {
        switchboard_serve(&all->board, end - all->now);
        all->now = clock_monotonic();
    } while (all->now < end && !all->board.is_stopped);
}

tyd_status troupe_play(const char *address, size_t count, int stop_fd, tyd_error *error) {
    troupe all = {.now = clock_monotonic()};
    switchboard_def def = {.on_open = on_open, .on_frame = on_frame, .on_failure = on_failure};
    tyd_status status = endpoint_parse(address, &def.server, error);
    if (status == TYD_OK) status = switchboard_open(&all.board, &def, stop_fd, error);
    if (status != TYD_OK) return status;

    bot *bots = must_allocate(count, sizeof *bots);
    for (size_t i = 0; i < count; i++) {
        tyd_time joins_at = all.now + TYD_SEC((int64_t)i) / JOINS_A_SECOND;
        bots[i] = (bot){.troupe = &all, .number = i + 1, .acts_at = joins_at};
    }
    while (!all.board.is_stopped) play_beat(&all, bots, count);
    for (size_t i = 0; i < count; i++) line_close(&bots[i].line);
    free(bots);
    switchboard_close(&all.board);
    return TYD_OK;
}
