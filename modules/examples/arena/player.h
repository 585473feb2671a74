/* What the three modules share: the player, the events between them, and a few helpers. */
#pragma once

#include <stdio.h>
#include <tickyard/game.h>

#include "profile.pb-c.h"
#include "rules.pb-c.h"

#define PLAYER_TYPE "player"

/* Raise the version with any change to the struct below, and add a case to the player's
 * `on_migrate`. The three modules then reload only together. Each has this much room for its state
 * to grow. */
enum { PLAYER_VERSION = 1, ROOM_TO_GROW = 128 };

/* For a handler that clients may call. The size leaves room for what a later client may add. */
#define COMMAND .from_client = true, .max_size = 64

/* The name of a table's row, or "" for none. */
typedef char row_name[TYD_NAME_MAX + 1];

typedef char player_name[TYD_LOGIN_NAME_MAX + 1];

/* The character module's unsaved state in a player. Combat keeps `zone` and `body`, and the
 * profile's zone. */
typedef struct {
    char account[TYD_NAME_MAX + 1]; /* its key */
    tyd_client client;              /* or none, until it is claimed */
    tyd_actor visitor;              /* that client's own actor, on its core */
    uint16_t realm;                 /* from 1 */
    tyd_actor zone;
    tyd_actor body; /* a unit on the zone's core, or none while it is between zones */
    tyd_time commands_due;
} player;

enum {
    GROUP_ZONE = 1500, /* of the clients in a zone, by its id */
    EVENT_ARRIVED,     /* by the player's id: its body is in a new zone */
    EVENT_KILLED,      /* by the player's id: it has killed a monster */
    /* By the player's id: it has a client, or that has a new name, or a new id on another node. The
     * body is a bool: whether the client was playing already. */
    EVENT_LOGGED_IN = 2500,
    EVENT_NEW_DAY, /* key 0 */
};

/* To a player, for an inheritance. The reply to the first is the body of the second. */
enum { OP_BEQUEATH_BODY = 1580, OP_INHERIT_BODY };

/* Between tries to reach an actor that is away. */
#define RETRY_DELAY TYD_MS(100)

/* The running player, from any of the modules. */
static inline player *player_of(tyd_ctx *ctx) {
    return tyd_extended_state(ctx);
}

static inline tyd_topic own_topic(const tyd_ctx *ctx, uint16_t event) {
    return tyd_topic_of(event, tyd_self(ctx).bits);
}

static inline void row_name_set(row_name name, const char *text) {
    snprintf(name, sizeof(row_name), "%s", text);
}

static inline bool is_fault(tyd_status status) {
    return status != TYD_OK && status < TYD_FIRST_SERVICE_STATUS;
}

/* Ends a plain handler as a typed one ends: a refusal is the answer, and no more. A fault is also
 * counted and logged. */
static inline tyd_status answer(tyd_ctx *ctx, const tyd_msg *msg, tyd_status verdict) {
    return is_fault(verdict) ? verdict : tyd_reply_status(ctx, msg, verdict);
}

/* For a call about a client, which may leave at any moment. Its player then stops. */
static inline tyd_status unless_gone(tyd_status status) {
    return status == TYD_NOT_FOUND ? TYD_OK : status;
}

/* An actor has stopped, or its node is out of reach. It comes back, or is made again. */
static inline bool is_away(tyd_status status) {
    return status == TYD_NOT_FOUND || status == TYD_STOPPED || status == TYD_UNAVAILABLE;
}

/* For a push that is not worth failing for. */
static inline tyd_status unless_away(tyd_status status) {
    return is_away(status) ? TYD_OK : status;
}

static inline bool is_worth_retrying(tyd_status status) {
    return is_away(status) || status == TYD_TIMEOUT || status == TYD_FULL || status == TYD_EXISTS;
}

static inline tyd_status retry_later(tyd_ctx *ctx, uint16_t opcode) {
    tyd_timer_def def = {.after = RETRY_DELAY, .opcode = opcode, .label = "retry"};
    return tyd_timer_start(ctx, &def, NULL);
}

/* For a command that has been passed to the body or the zone. The player soon has new ones. A
 * timeout is what a call gets if their node goes while it is under way. */
static inline tyd_status refuse_if_away(tyd_status status) {
    return is_away(status) || status == TYD_TIMEOUT ? REFUSAL__TRAVELLING : status;
}

/* Allows one use in each `period`, and `burst` of them at once. `*due` starts at 0. */
static inline bool keeps_pace(const tyd_ctx *ctx, tyd_time *due, tyd_duration period, int burst) {
    tyd_time now = tyd_now(ctx);
    if (*due - now > (burst - 1) * period) return false;
    *due = (*due > now ? *due : now) + period;
    return true;
}

/* What a player does is shown to its whole zone, so there is a limit to how often. */
static inline tyd_status player_may_act(const tyd_ctx *ctx, player *self) {
    if (!keeps_pace(ctx, &self->commands_due, TYD_MS(50), 20)) return REFUSAL__TOO_FAST;
    return self->body.bits ? TYD_OK : REFUSAL__TRAVELLING;
}

/* A point at random, up to `spread` from the centre each way, and inside the zone. */
static inline tyd_point scatter(tyd_ctx *ctx, tyd_point centre, double spread) {
    double at[] = {centre.x, centre.y};
    for (size_t i = 0; i < 2; i++) {
        at[i] += spread * ((double)tyd_random(ctx, 2001) / 1000 - 1);
        if (at[i] < -LIMIT__ZONE_HALF_SIZE) at[i] = -LIMIT__ZONE_HALF_SIZE;
        if (at[i] > LIMIT__ZONE_HALF_SIZE) at[i] = LIMIT__ZONE_HALF_SIZE;
    }
    return (tyd_point){at[0], at[1]};
}
