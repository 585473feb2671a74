/* A client of the arena, who knows only what it is sent. */
#pragma once

#include <tickyard/game.h>
#include <tickyard/sim.h>

#include "bots/mirror.h"
#include "rules.pb-c.h"
#include "wish.h"

enum { GUEST_UNITS = 96 };

typedef char text[TYD_LOGIN_NAME_MAX + 1];

typedef struct {
    uint64_t id;
    text name;
    text state;
    tyd_point at;
    float speed; /* its stat, which only its own client is told */
    uint32_t hp;
    uint32_t max_hp;
    char buffs[512]; /* their names, each followed by a space */
} sighted;

typedef struct {
    tyd_sim_client *client;
    uint32_t asked;
    uint32_t answered;
    uint64_t view_answers; /* that it has sent */
    tyd_status status;     /* of the reply to the last request */
    text account;
    uint32_t realm;
    bool may_be_in; /* its entry was answered with TYD_NO_MEMORY, perhaps for the reply alone */
    uint16_t parting;
    uint64_t body;
    text zone;
    mirror mirror;
    mirrored mirrored[GUEST_UNITS];
    sighted places[GUEST_UNITS]; /* what it knows of each of those */
    sighted units[GUEST_UNITS];  /* the same, with no gaps, as of the last frame */
    size_t unit_count;
    size_t casts;      /* that it has seen */
    int64_t hp_change; /* by all the blows that it has seen */
    uint32_t kills;
    uint32_t kills_today;
    text worn[LIMIT__SLOTS];
    text bag[LIMIT__BAG_SIZE];
    size_t wall_count;
    uint32_t loot; /* the last in the list, or 0 */
    char chat[1024];
    uint64_t trade; /* the last that it was invited to, or shown */
    uint32_t trade_revision;
    uint32_t letters;
    uint8_t reply[2048]; /* the last of a service's */
    size_t reply_size;
} guest;

/* Reads one frame into what the guest knows. TYD_INVALID if it is not one that the arena sends. */
tyd_status guest_take(guest *self, tyd_frame frame);

/* Sends three requests at once: to register, to log in, of which one is refused, and to enter. */
tyd_status guest_knock(guest *self, const char *name, uint32_t realm);

/* Sends the answer to its view's last frame. */
void guest_answer(guest *self);

/* Moves its units on, as a client does between frames. */
void guest_wait(guest *self, int64_t ms);

/* By name, or NULL. */
const sighted *seen(const guest *self, const char *name);
